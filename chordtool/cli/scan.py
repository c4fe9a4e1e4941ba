"""List the stored songs that are heard in a mix, medley, concert or broadcast.

Usage:
  chordtool scan [options] [--] STORE SONG

SONG is a file, a stored song's id, or words of its title and artist. The columns are start and end (in
SONG), id, song_start and song_end (in the stored song), transpose (semitones up to the stored song),
tempo_ratio (its tempo over SONG's) and expect. A stretch that matches nothing has no row.

Options:
  --max-expect=X       List the songs whose expect is at most X. Without it, 0.005.
  --format=NAME        With cue, write a cue sheet.
  --plot=FILE          Draw the songs on a timeline, as .png, .svg or .pdf.
{table}{library}\
  -h, --help           Show this text.
"""

from chordtool.api.checks import choice
from chordtool.api.songs import Appearance, given_song, scan
from chordtool.cli.arguments import LIBRARY_OPTIONS, Arguments, keywords, library_argument, numbers
from chordtool.cli.playlists import write_cue_sheet
from chordtool.cli.reporter import Reporter
from chordtool.cli.tables import TABLE_OPTIONS, Table
from chordtool.errors import UsageError
from chordtool.song import without_number

__doc__ = __doc__.format(table=TABLE_OPTIONS, library=LIBRARY_OPTIONS)

_TAGS = ("title", "artist")


def run(arguments: Arguments) -> int:
    table, reporter = (
        Table(arguments, [name for name in Appearance._fields if name not in _TAGS], _TAGS),
        Reporter(),
    )
    is_cue = choice("format", arguments["--format"], ("cue",))
    if is_cue and (table.as_json or table.is_picked):
        raise UsageError("a cue sheet takes neither --json nor --columns")
    options = keywords(arguments, "plot") | numbers(arguments, "max_expect")
    library = library_argument(arguments)
    song = given_song(library, arguments["SONG"], reporter.skip)
    found = scan(library, song, **options, on_skip=reporter.skip)
    if is_cue:
        write_cue_sheet(without_number(song if isinstance(song, str) else song.id), found)
    elif not found and table.is_for_a_person:
        print("No stored song is heard in it.")
    else:
        table.write(map(Appearance._asdict, found))
    return reporter.status
