"""Trains the decoder on Billboard's `train` split, less a held-out tenth, and writes its weights.

Usage: python -m benchmarks.training.train [STEPS [OUTPUT]]
"""

import sys
import time

import numpy as np
import torch
from torch.nn import functional

from benchmarks.training import billboard
from benchmarks.training.examples import Examples
from chordtool.extract.audio.decoder import WEIGHTS_FILE, chords_of
from chordtool.extract.audio.network import DILATIONS, FEATURES, forward
from chordtool.extract.audio.vocabulary import SHAPES

SEED = 0
STEPS = 2600  # Longer runs learn each annotator's habits with sevenths by heart.
_FINE, _TRUNK, _NARROW = 32, 64, 6  # channels for each root
_MATRIX_RATE, _OTHER_RATE, _DECAY = 0.01, 0.004, 0.1
_DROPOUT = 0.2
_REPORTS = 4


def initial_weights():
    def matrix(inputs, outputs, scale=1.0):
        return torch.randn(inputs, outputs) * scale / inputs**0.5

    weights = {
        "input": matrix(12 * FEATURES, _FINE),
        "fine": matrix(3 * _FINE, _FINE, 1.4),
        "down": matrix(_FINE, _TRUNK),
        "up": matrix(_TRUNK, _FINE, 0.5),
        "head": matrix(3 * _FINE, _FINE),
        "chords": matrix(_FINE, len(SHAPES), 0.3),
        "others": matrix(_FINE, 2, 0.3),
    }
    for index in range(len(DILATIONS)):
        weights[f"time{index}"] = matrix(3 * _TRUNK, _TRUNK)
        weights[f"mix{index}"] = matrix(_TRUNK, _TRUNK, 0.3)
        if index % 2 == 0:
            weights[f"narrow{index}"] = matrix(_TRUNK, _NARROW)
            weights[f"across{index}"] = matrix(12 * _NARROW, _TRUNK, 0.3)
    for name in [name for name in weights if name.startswith(("fine", "head", "time", "chords", "others"))]:
        weights[f"{name}_bias"] = torch.zeros(weights[name].shape[1])
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def convolve(values, weights, bias, dilation):
    """The network's convolution, by PyTorch."""
    taps = weights.reshape(3, 1, -1, len(bias)).permute(3, 2, 0, 1)
    planes = functional.conv2d(values.permute(0, 3, 1, 2), taps, bias, 1, (dilation, 0), (dilation, 1))
    return planes.relu_().permute(0, 2, 3, 1)


def with_dropout(weights):
    """Drops channels of the trunk for a whole step, which costs far less than dropping single values."""
    return {
        name: weight * functional.dropout(torch.ones(len(weight), 1), _DROPOUT)
        if name.startswith(("mix", "across"))
        else weight
        for name, weight in weights.items()
    }


def loss_of(weights, features, right, changes):
    chords, no_chord, change = forward(with_dropout(weights), features, convolve)
    shares = torch.cat([chords, no_chord[..., None]], -1).softmax(-1)
    missed = -((shares[:, :, None] * right).sum(-1) + 1e-9).log()
    return missed.mean() + functional.binary_cross_entropy_with_logits(change, changes)


class Muon(torch.optim.Optimizer):
    """Momentum whose step is made orthogonal (Jordan et al., 2024). It needs far fewer steps than Adam."""

    def __init__(self, matrices, lr):
        super().__init__(matrices, {"lr": lr})

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            step = matrix.grad + 0.95 * momentum.mul_(0.95).add_(matrix.grad)
            step /= step.norm() + 1e-9
            for _ in range(5):
                gram = step.T @ step
                step = 3.4445 * step + step @ (2.0315 * gram @ gram - 4.775 * gram)
            matrix.mul_(1 - group["lr"] * _DECAY).sub_(step, alpha=group["lr"])


def train(steps, output):
    torch.manual_seed(SEED)
    torch.set_num_threads(1)  # More threads would add in another order, and give other weights.
    torch.set_flush_denormal(True)
    examples = Examples(billboard.load("fit"), np.random.default_rng(SEED))
    held_out, weights = billboard.load("held-out"), initial_weights()
    inner = [name for name in weights if weights[name].ndim == 2 and name not in ("chords", "others")]
    optimizers = [
        Muon([weights[name] for name in inner], _MATRIX_RATE),
        torch.optim.AdamW([weights[name] for name in weights if name not in inner], _OTHER_RATE),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 50, 1 - step / steps))
        for optimizer in optimizers
    ]
    losses = []
    for step in range(1, steps + 1):
        loss = loss_of(weights, *map(torch.from_numpy, examples.batch()))
        loss.backward()
        losses.append(loss.item())
        torch.nn.utils.clip_grad_norm_(weights.values(), 2.0)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        if step * _REPORTS % steps < _REPORTS:
            arrays = {name: weight.detach().numpy() for name, weight in weights.items()}
            estimates = [chords_of(song.chroma, arrays) for song in held_out]
            scores = billboard.scores([song.spans for song in held_out], estimates)
            shown = "  ".join(f"{metric} {score:.4f}" for metric, score in scores.items())
            print(
                f"step {step}  {time.process_time():.0f} s  loss {np.mean(losses):.3f}  {shown}", flush=True
            )
            losses.clear()
    np.savez(output, **arrays)


if __name__ == "__main__":
    train(int(sys.argv[1]) if sys.argv[1:] else STEPS, sys.argv[2] if sys.argv[2:] else WEIGHTS_FILE)
