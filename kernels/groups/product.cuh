// The product of each group modulo one number, from the list that sort.cu makes. The list is cut into equal
// shares, however long the groups are. A group that begins in a share is multiplied into its result there.
// What a share holds of a group that began earlier is its *head*, and the heads are the list of the next
// pass.
#pragma once
#include "division.cuh"
#include "groups/terms.cuh"

struct GroupProducts {
    // The modulus is not zero, and no row of the table is negative or has more limbs.
    Column result, table, modulus, heads;
    const u32 *total;
    const Term *list;
    u32 groups, shares; // Those of the first pass, which has a head for each.
    u32 spacing;        // Of the heads that a later pass reads, FAN_IN to a share; 0 in the first.
    u32 first, end;     // The shares of this launch.
};

template <class N> DEVICE N modulus_of(const GroupProducts &all) {
    return Operand(all.modulus, 0).number<N>();
}

template <class N> DEVICE void set_to_one(const GroupProducts &all) {
    N one = N::of(Operand(all.modulus, 0).bit_length() > 1);
    ROLLED for (u32 i = thread_in_grid() / N::LANE_COUNT; Warp::any(i < all.groups);
                i += gridDim.x * blockDim.x / N::LANE_COUNT) {
        Result<N>(all.result, i, i < all.groups).set(one, false, false);
    }
}

// Whether their leading limbs are enough to show it.
DEVICE bool is_plainly_below(const Limbs &x, const Limbs &modulus) {
    u32 top = modulus.length() / 2 - 1;
    return x.length() <= 2 * top || x.limbs()[top] < modulus.limbs()[top];
}

// The reducer is a Divisor, or anything else with its `remainder_of_product`.
template <class N, class Reducer> DEVICE void multiply_share(const GroupProducts &all, Reducer &&reducer) {
    u32 share = all.first + thread_in_grid() / N::LANE_COUNT, total = *all.total;
    u32 terms_each = (total + all.shares - 1) / all.shares, steps = all.spacing ? FAN_IN : terms_each;
    u32 head = all.spacing ? share * all.spacing * FAN_IN : share;
    u64 step = all.spacing ? u64(terms_each) * all.spacing : 1, at = step * steps * share;
    u64 end = share < all.end ? smaller<u64>(at + step * steps, total) : 0;
    auto term_at = [&](u64 place) { return place < end ? all.list[place] : Term{NO_GROUP, 0}; };

    Term term = term_at(at);
    bool is_real = term.group != NO_GROUP,
         has_head = is_real && at && all.list[at - step].group == term.group;
    bool in_head = has_head, begins = is_real && !has_head;
    N x = N::of(1);
    ROLLED for (u32 i = 0; Warp::any(term.group != NO_GROUP); i++) {
        N factor{};
        if (begins) {
            // The first pass would begin with a product by 1, which is a large part of a short group's work.
            bool skips = !all.spacing && term_at(at + 1).group == term.group &&
                         is_plainly_below(Operand(all.table, term.row), Operand(all.modulus, 0));
            x = (skips ? Operand(all.table, term.row) : Operand(all.result, term.group)).number<N>();
            if (skips) term = term_at(++at);
        }
        if (term.group != NO_GROUP)
            factor = Operand(all.table, all.spacing ? head + i * all.spacing : term.row).number<N>();
        x = reducer.remainder_of_product(x, factor);

        Term next = term_at(at += step);
        bool ends = next.group != term.group;
        if (Warp::any(ends))
            Result<N>(in_head ? all.heads : all.result, in_head ? head : term.group, ends)
                .set(x, false, false);
        in_head &= !ends, begins = ends && next.group != NO_GROUP, term = next;
    }
    Result<N>(all.heads, head, is_real && !has_head).set(N::of(1), false, false);
}
