"""Everything around the loops: batches, jobs, totals and threads. Built with baseline flags."""

cimport cython
from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.float cimport PyFloat_AsDouble
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport NAN, fma, hypot, isfinite, sqrt
from libc.stdint cimport int8_t, int16_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memcpy, memset

import os

import numpy as np

cdef extern from "system.h" nogil:
    long atomic_get(long* cell)
    void atomic_set(long* cell, long value)
    bint atomic_swap_if(long* cell, long old, long value)
    double seconds_now()
    void relax()
    void fetch(const void* address)
    void nap()
    int current_core()
    void leave_core(int core)
    int vector_level()

TILE_ROWS = TILE
N_COPIES = COPIES

cdef object ndarray = np.ndarray
cdef object empty = np.empty
cdef object FLOAT64 = np.dtype(np.float64)
cdef object FLOAT32 = np.dtype(np.float32)

include "driver/kernels.pxi"
include "driver/batch.pxi"
include "driver/arrow.pxi"
include "driver/lists.pxi"
include "driver/task.pxi"
include "driver/totals.pxi"
include "driver/by_code.pxi"
include "driver/job.pxi"
include "driver/threads.pxi"
include "driver/run.pxi"
include "driver/numbering.pxi"
include "driver/factor.pxi"
include "driver/folds.pxi"
include "driver/small_algebra.pxi"
include "driver/shortcut.pxi"
