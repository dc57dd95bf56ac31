# Integers go to GMP, and floats to MPFR, which calls GMP's mpn functions.
BEGIN {
    factorial = 1
    for (i = 2; i <= 300; i++) factorial *= i
    print factorial * factorial, factorial % (7 ^ 200), 3 ^ 5000
    PREC = 4000
    printf "%.1000f\n%.1000f\n%.1000f\n", atan2(0, -1), sqrt(2), exp(1) / 3
}
