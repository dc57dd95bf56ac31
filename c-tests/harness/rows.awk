# Rewrites src/abi/table.rs as one `ROW(name, operands...)` for each function.

/^exports!/ { inside = 1; next }
inside { sub(/\/\/.*/, ""); gsub(/=> [a-z0-9_:]*/, ""); table = table $0 }

END {
    groups = split(table, group, ";")
    for (g = 1; g < groups; g++) {
        split(group[g], half, /\]:/)
        sub(/.*\[/, "", half[1])
        gsub(/ /, "", half[2])
        names = split(half[2], name, ",")
        for (n = 1; n <= names; n++) print "ROW(" name[n] ", " half[1] ")"
    }
}
