"""The scripts that fit what the package ships: the audio decoder, the key weights and the ranking."""
