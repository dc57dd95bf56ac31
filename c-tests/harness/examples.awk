# Rewrites the C blocks of Markdown pages as one header: the macro `vectors_1` is the first block of vectors.md.
# `EXAMPLES` counts them.

FNR == 1 { page = FILENAME; sub(/.*\//, "", page); sub(/\.md$/, "", page); gsub(/-/, "_", page); block = 0 }
/^```$/ && inside { inside = 0; print "" }
inside && !/^#include/ { print $0 " \\" }
/^```c$/ { inside = 1; total++; print "#define " page "_" ++block " \\" }
END { print "#define EXAMPLES " total }
