/* Draws a piece of the Mandelbrot set that is 10^-27 wide, where doubles would put every pixel on the same
 * point. All pixels iterate z = z^2 + c together, as vectors that stay on the device, and a mask holds those
 * still that have escaped. The picture is the same on every back end.
 *
 * Usage: mandelbrot FILE.ppm [WIDTH] */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <gmpgpu.h>

enum {
    PRECISION = 128,
    USUAL_WIDTH = 640,
    MOST_WIDTH = 16384,
    ESCAPE = 100, /* |z|^2 */
    STEPS = 4,    /* Between two looks at |z|^2, which therefore stays within a double's range. */
    MOST_ROUNDS = 450,
};

static const char CENTRE_X[] = "-0.776533452597760814639753203779518753";
static const char CENTRE_Y[] = "0.136549976113323124412223151653335976";
static const double SPAN = 1e-27;
/* About when the first pixel escapes; the colours start there. */
static const double FEWEST_STEPS = 1030;

typedef struct {
    gmpgpu_fvec *x, *y;
} points;

static void check(int status) {
    if (status != GMPGPU_OK) errx(1, "%s", gmpgpu_last_error());
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) err(1, "cannot hold the picture");
    return memory;
}

static points new_points(void) { return (points){gmpgpu_fvec_new(PRECISION), gmpgpu_fvec_new(PRECISION)}; }

static void free_points(points z) { gmpgpu_fvec_free(z.x), gmpgpu_fvec_free(z.y); }

/* Doubles are good enough for the offsets from the centre. */
static void set_axis(gmpgpu_fvec *axis, const char *centre, const double *offsets, size_t count) {
    mpf_t value;
    mpf_init2(value, PRECISION);
    mpf_set_str(value, centre, 10);
    gmpgpu_fvec *origin = gmpgpu_fvec_new(PRECISION);
    check(gmpgpu_fvec_set_mpf(origin, value, 1));
    check(gmpgpu_fvec_set_doubles(axis, offsets, count));
    check(gmpgpu_fvec_add(axis, axis, origin));
    gmpgpu_fvec_free(origin);
    mpf_clear(value);
}

static points pixels(int width, int height) {
    size_t count = (size_t)width * height;
    double *offsets = allocate(count, sizeof *offsets), pitch = SPAN / width;
    points c = new_points();
    for (size_t i = 0; i < count; i++) offsets[i] = pitch * (i % width - (width - 1) / 2.0);
    set_axis(c.x, CENTRE_X, offsets, count);
    for (size_t i = 0; i < count; i++) offsets[i] = pitch * ((height - 1) / 2.0 - i / width);
    set_axis(c.y, CENTRE_Y, offsets, count);
    free(offsets);
    return c;
}

static void square_parts(points squares, points z) {
    check(gmpgpu_fvec_mul(squares.x, z.x, z.x));
    check(gmpgpu_fvec_mul(squares.y, z.y, z.y));
}

/* next = z^2 + c */
static void step(points next, points z, points c, points scratch) {
    square_parts(scratch, z);
    check(gmpgpu_fvec_mul(next.y, z.x, z.y));
    check(gmpgpu_fvec_add(next.y, next.y, next.y));
    check(gmpgpu_fvec_add(next.y, next.y, c.y));
    check(gmpgpu_fvec_sub(next.x, scratch.x, scratch.y));
    check(gmpgpu_fvec_add(next.x, next.x, c.x));
}

/* Gives each point's rounds until it escaped, and its |z|^2 then. */
static void iterate(points c, unsigned *rounds, double *sizes) {
    points z = new_points(), next = new_points(), scratch = new_points();
    gmpgpu_fvec *size = gmpgpu_fvec_new(PRECISION), *escape = gmpgpu_fvec_new(PRECISION);
    gmpgpu_vec *inside = gmpgpu_vec_new(), *tally = gmpgpu_vec_new(), *order = gmpgpu_vec_new();
    check(gmpgpu_fvec_set_ui(z.x, 0));
    check(gmpgpu_fvec_set_ui(z.y, 0));
    check(gmpgpu_fvec_set_ui(escape, ESCAPE));
    check(gmpgpu_vec_set_ui(inside, 1));
    check(gmpgpu_vec_set_ui(tally, 0));
    for (int round = 0; round < MOST_ROUNDS && gmpgpu_vec_bits(inside) > 0; round++) {
        for (int k = 0; k < STEPS; k++) step(next, k ? next : z, c, scratch);
        check(gmpgpu_fvec_select(z.x, inside, next.x, z.x));
        check(gmpgpu_fvec_select(z.y, inside, next.y, z.y));
        square_parts(scratch, z);
        check(gmpgpu_fvec_add(size, scratch.x, scratch.y));
        check(gmpgpu_fvec_cmp(order, escape, size));
        check(gmpgpu_vec_cdiv_q_2exp(inside, order, 1)); /* 1 stays 1, and -1 becomes 0. */
        check(gmpgpu_vec_add(tally, tally, inside));
        if (isatty(STDERR_FILENO)) fprintf(stderr, "%d%%\r", 100 * round / MOST_ROUNDS);
    }
    check(gmpgpu_vec_get_bytes(rounds, tally, sizeof *rounds, 0));
    check(gmpgpu_fvec_get_doubles(sizes, size));
    free_points(z), free_points(next), free_points(scratch);
    gmpgpu_fvec_free(size), gmpgpu_fvec_free(escape);
    gmpgpu_vec_free(inside), gmpgpu_vec_free(tally), gmpgpu_vec_free(order);
}

/* Each step doubles log |z|, so how far a point has fled gives the fraction of a step. */
static void put_colour(FILE *file, unsigned rounds, double size) {
    double steps = STEPS * rounds - log2(log(size));
    for (int channel = 0; channel < 3; channel++) {
        double shade = 0.5 + 0.5 * cos(3 * log(fmax(steps - FEWEST_STEPS, 1)) + 0.6 * channel);
        putc(rounds == MOST_ROUNDS ? 0 : lround(255 * shade), file);
    }
}

int main(int argc, char **argv) {
    char *end = "";
    long width = argc == 3 ? strtol(argv[2], &end, 10) : USUAL_WIDTH, height = width * 3 / 4;
    if (argc < 2 || argc > 3 || *argv[1] == '-' || *end || width < 2 || width > MOST_WIDTH) {
        fprintf(stderr, "Usage: mandelbrot FILE.ppm [WIDTH, from 2 to %d]\n", MOST_WIDTH);
        return 2;
    }
    FILE *file = fopen(argv[1], "wb");
    if (!file) err(1, "cannot write %s", argv[1]);
    size_t count = width * height;
    unsigned *rounds = allocate(count, sizeof *rounds);
    double *sizes = allocate(count, sizeof *sizes);
    points c = pixels(width, height);
    iterate(c, rounds, sizes);

    fprintf(file, "P6\n%ld %ld\n255\n", width, height);
    for (size_t i = 0; i < count; i++) put_colour(file, rounds[i], sizes[i]);
    if (ferror(file) || fclose(file)) err(1, "cannot write %s", argv[1]);
    printf("%s: %ld x %ld pixels, on %s\n", argv[1], width, height, gmpgpu_backend());
    free_points(c), free(rounds), free(sizes);
    return 0;
}
