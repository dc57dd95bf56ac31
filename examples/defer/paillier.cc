// The demo's arithmetic in plain gmpxx: encrypts the numbers 1 to COUNT, multiplies the ciphertexts and
// decrypts their sum. Built with gmpgpu-defer, each loop becomes a batch.
//
// Usage: paillier-cxx COUNT
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <random>
#include <vector>

#include <gmpxx.h>

static mpz_class power(const mpz_class &base, const mpz_class &exponent, const mpz_class &modulus) {
    mpz_class result;
    mpz_powm(result.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
    return result;
}

static mpz_class random_prime(gmp_randclass &random) {
    mpz_class p = random.get_z_bits(1022) + (mpz_class(3) << 1022);
    mpz_nextprime(p.get_mpz_t(), p.get_mpz_t());
    return p;
}

int main(int argc, char **argv) {
    char *end = nullptr;
    long count = argc == 2 ? std::strtol(argv[1], &end, 10) : 0;
    if (count < 1 || count > 100'000'000 || *end) {
        std::cerr << "Usage: paillier-cxx COUNT, from 1 to 100000000\n";
        return 2;
    }

    // Good enough for an example, but not for secrets.
    gmp_randclass random(gmp_randinit_default);
    random.seed(std::random_device()());
    mpz_class p = random_prime(random), q = random_prime(random), mu;
    mpz_class n = p * q, n_squared = n * n, phi = (p - 1) * (q - 1);
    mpz_invert(mu.get_mpz_t(), phi.get_mpz_t(), n.get_mpz_t());

    auto start = std::chrono::steady_clock::now();
    std::vector<mpz_class> ciphers;
    for (long m = 1; m <= count; m++)
        ciphers.push_back(power(random.get_z_range(n), n, n_squared) * (1 + m * n) % n_squared);
    mpz_class sum = 1;
    for (const mpz_class &cipher : ciphers) sum = sum * cipher % n_squared;
    mpz_class total = (power(sum, phi, n_squared) - 1) / n * mu % n;
    bool is_right = total == count * (count + 1) / 2;
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

    std::cout << "rate:      " << count / seconds.count() << " numbers/s\ntotal:     " << total << '\n';
    return is_right ? 0 : 1;
}
