"""Particles that reach an OpenGL vertex buffer: shared where the driver has cl_khr_gl_sharing, else copied."""

import numpy as np

from cases import Case, Run

PARTICLE_COUNT = 1_000_000


def get_vertices(frame_count):
    vertices = np.tile(np.float32([frame_count, 0, 0, 1]), (PARTICLE_COUNT, 1))
    vertices[:, 1] = np.arange(PARTICLE_COUNT) % 4 * (frame_count * (frame_count + 1) // 2)
    return vertices.ravel()


def generate_cases(_):
    runs = [Run("tycho", "frames", PARTICLE_COUNT), Run("c", "frames", PARTICLE_COUNT, max_ratio=1.1)]
    yield Case("a million particles into a vertex buffer", runs, get_vertices, round_count=101, max_trial_count=3)
