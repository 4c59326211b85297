#pragma once

// FLINT 3 declares its functions of MPFR's numbers only if MPFR comes first, and MPFR its functions of
// intmax_t only if that does.
// clang-format off
#include <cstdint>
#include <mpfr.h>
// clang-format on

// Arb is part of FLINT from version 3.
#if __has_include(<flint/arb_poly.h>)
#include <flint/arb_hypgeom.h>
#include <flint/arb_poly.h>
#else
#include <arb_hypgeom.h>
#include <arb_poly.h>
#endif
