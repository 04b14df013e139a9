#include "ir/random/dice.h"

#include "compiler/ir/op.h"
#include "util/bits.h"

#include <cmath>
#include <xxhash.h>

namespace tepui::test {

uint64_t Dice::bits() {
    const uint64_t counter = state_;
    return state_ = XXH3_64bits(&counter, sizeof(counter));
}

uint64_t Dice::integer(unsigned bit_size) {
    const uint64_t power = uint64_t{1} << below(bit_size);
    const uint64_t sign = uint64_t{1} << (bit_size - 1);
    const uint64_t any = bits();
    return pick<uint64_t>({0, 1, any % 8, any % 64, ~uint64_t{0}, -(any % 8), power, power - 1, sign,
                           sign - 1, any, any % power}) &
           low_bits(bit_size);
}

uint64_t Dice::float_bits(unsigned bit_size) {
    if (one_in(8))
        return integer(bit_size);
    const double power = std::ldexp(1.0, static_cast<int>(below(70)) - 4);
    const double modest = below(4000) / 500.0;
    const double size = one_in(16)
                            ? pick<double>({INFINITY, NAN})
                            : pick<double>({0, 1, 0.5, 2.5, power, power - 0.5, modest, modest, modest});
    return ir::float_to_bits(one_in(3) ? -size : size, bit_size);
}

} // namespace tepui::test
