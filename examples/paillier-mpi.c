/* The demo on several GPUs or machines. Rank 0 reads the numbers and keeps the private key; every rank
 * encrypts a share, and sends back one ciphertext. Nothing here chooses a device: gmpgpu gives each rank its
 * own.
 *
 * Usage: mpirun -n RANKS paillier-mpi [FILE] */
#define PAILLIER_WITHOUT_MAIN
#include "paillier.c"

#include <limits.h>
#include <mpi.h>

enum { PLAIN_BYTES = KEY_BITS / 8, CIPHER_BYTES = 2 * PLAIN_BYTES };

/* What a rank sends back. */
typedef struct {
    unsigned char sum[CIPHER_BYTES];
    char machine[MPI_MAX_PROCESSOR_NAME], backend[256];
    size_t count;
} share_result;

static int rank, ranks;

/* One rank's err() must not leave the others waiting. */
static void abort_unfinished_job(void) {
    int finished;
    MPI_Finalized(&finished);
    if (!finished) MPI_Abort(MPI_COMM_WORLD, 1);
}

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) err(1, "cannot hold %zu numbers", count);
    return memory;
}

/* Numbers travel as little-endian bytes, padded by the zeros that are there. */
static void pack(unsigned char *bytes, const mpz_t x) { mpz_export(bytes, NULL, -1, 1, 0, 0, x); }

static void unpack(mpz_t x, const unsigned char *bytes, size_t width) {
    mpz_import(x, width, -1, 1, 0, 0, bytes);
}

static void share_public_key(paillier_key *key) {
    unsigned char bytes[PLAIN_BYTES] = {0};
    if (rank == 0) pack(bytes, key->n);
    MPI_Bcast(bytes, PLAIN_BYTES, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank == 0) return;
    mpz_inits(key->n, key->n_squared, NULL);
    unpack(key->n, bytes, PLAIN_BYTES);
    mpz_mul(key->n_squared, key->n, key->n);
}

/* Deals out rank 0's numbers evenly, as residues mod n, which have no sign. */
static void deal(number_list *share, number_list *all, const paillier_key *key) {
    if (all->count > INT_MAX) errx(1, "MPI cannot count %zu numbers", all->count);
    int count = all->count, counts[ranks], starts[ranks];
    MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int i = 0; i < ranks; i++) {
        counts[i] = count / ranks + (i < count % ranks);
        starts[i] = i ? starts[i - 1] + counts[i - 1] : 0;
    }

    unsigned char(*sent)[PLAIN_BYTES] = zeroed(all->count, PLAIN_BYTES);
    unsigned char(*received)[PLAIN_BYTES] = zeroed(counts[rank], PLAIN_BYTES);
    for (size_t i = 0; i < all->count; i++) {
        mpz_mod(all->values[i], all->values[i], key->n);
        pack(sent[i], all->values[i]);
    }
    MPI_Datatype number;
    MPI_Type_contiguous(PLAIN_BYTES, MPI_BYTE, &number);
    MPI_Type_commit(&number);
    MPI_Scatterv(sent, counts, starts, number, received, counts[rank], number, 0, MPI_COMM_WORLD);
    MPI_Type_free(&number);
    for (int i = 0; i < counts[rank]; i++) unpack(append(share), received[i], PLAIN_BYTES);
    free(sent), free(received);
}

/* The product of the ranks' ciphertexts is that of all. */
static void collect(mpz_t sum, const share_result *own, const paillier_key *key) {
    share_result *results = zeroed(rank == 0 ? ranks : 0, sizeof *results);
    MPI_Gather(own, sizeof *own, MPI_BYTE, results, sizeof *own, MPI_BYTE, 0, MPI_COMM_WORLD);
    mpz_t part;
    mpz_init(part);
    mpz_set_ui(sum, 1);
    for (int i = 0; rank == 0 && i < ranks; i++) {
        printf("rank %d:    %zu numbers on %s, %s\n", i, results[i].count, results[i].machine,
               results[i].backend);
        unpack(part, results[i].sum, CIPHER_BYTES);
        mpz_mul(sum, sum, part);
        mpz_mod(sum, sum, key->n_squared);
    }
    mpz_clear(part);
    free(results);
}

int main(int argc, char **argv) {
    int threading, length; /* gmpgpu has threads, but they call no MPI. */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc > 2 || (argc == 2 && strcmp(argv[1], "--help") == 0)) {
        if (rank == 0) fputs("Usage: mpirun -n RANKS paillier-mpi [FILE]\n", argc > 2 ? stderr : stdout);
        MPI_Finalize();
        return argc > 2 ? 2 : 0;
    }
    atexit(abort_unfinished_job);

    number_list all = {0}, share = {0};
    paillier_key key;
    if (rank == 0) {
        read_numbers(&all, argc == 2 && strcmp(argv[1], "-") != 0 ? argv[1] : NULL);
        generate_key(&key);
    }
    share_result result = {0};
    MPI_Get_processor_name(result.machine, &length);
    snprintf(result.backend, sizeof result.backend, "%s", gmpgpu_backend());
    share_public_key(&key);

    double start = now();
    deal(&share, &all, &key);
    witness sample[SAMPLE_SIZE];
    size_t sample_size = MIN(share.count, SAMPLE_SIZE);
    mpz_t sum, total;
    mpz_inits(sum, total, NULL);
    encrypt_all(sum, sample, sample_size, &share, &key);
    pack(result.sum, sum);
    result.count = share.count;
    collect(sum, &result, &key);
    double seconds = now() - start;

    check_sample(sample, sample_size, &key);
    if (rank == 0) {
        decrypt(total, sum, &key);
        if (mpz_cmp(total, all.total) != 0) errx(1, "the decrypted total differs from the sum of the input");
        printf("gmpgpu:    %.1f numbers/s dealt, encrypted and collected (%.2f s)\n", all.count / seconds,
               seconds);
        gmp_printf("total:     %Zd\n", total);
    }
    MPI_Finalize();
    return 0;
}
