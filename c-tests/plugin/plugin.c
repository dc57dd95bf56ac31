/* A library whose constructor calls back into the program that opens it. */

void on_load(void);

__attribute__((constructor)) static void load(void) { on_load(); }
