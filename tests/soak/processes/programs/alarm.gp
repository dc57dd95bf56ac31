\\ PARI sets an allocator of its own, and its handler for the alarm jumps out of whatever call is running.
a = 7^3000; b = 11^2000;
for (i = 1, 2, print(errname(alarm(1, while (1, a * b)))));
print(a * b % (a - b)); print(sqrtint(a)); print(a \ b); print(500!);
default(realprecision, 2000); print(Pi); print(exp(1));
