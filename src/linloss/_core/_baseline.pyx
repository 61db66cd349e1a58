include "loops/kernel.pxi"
