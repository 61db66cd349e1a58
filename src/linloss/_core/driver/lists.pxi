# Lists of plain numbers, which NumPy converts several times slower as it must infer their type.

cdef inline bint is_number(value) noexcept:
    return type(value) is float or type(value) is int or isinstance(value, float)


cdef inline bint is_sequence(value) noexcept:
    return type(value) is list or type(value) is tuple


cdef bint read_numbers(values, Py_ssize_t n, double* target) except -1:
    cdef Py_ssize_t i
    if not is_sequence(values) or len(values) != n:
        return False
    for i in range(n):
        value = values[i]
        if type(value) is float or value is None:
            target[i] = NAN if value is None else PyFloat_AsDouble(value)
        elif is_number(value):
            try:
                target[i] = value
            except OverflowError:
                return False
        else:
            return False
    return True


cpdef floats_from_list(values):
    """A float64 array from a list of numbers or of equal such lists, or else None."""
    cdef Buffer buffer
    cdef Py_ssize_t i, n_rows, width
    if not is_sequence(values) or (n_rows := len(values)) == 0:
        return None
    if not is_sequence(values[0]):
        result = empty(n_rows)
        locate(result, 1, &buffer)
        return result if read_numbers(values, n_rows, <double*>buffer.values) else None
    width = len(values[0])
    result = empty((n_rows, width))
    locate(result, 2, &buffer)
    for i in range(n_rows):
        if not read_numbers(values[i], width, <double*>buffer.values + i * width):
            return None
    return result
