#include "linker/varying_packing.h"

#include "linker/program.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::linker {

namespace {

constexpr unsigned kColumns = 4;

struct Place {
    uint32_t row = 0;
    unsigned column = 0;
};

// A mat2 takes whole rows, as the algorithm demands. So does a struct.
unsigned width_of(const Varying& varying) {
    const ir::Type& type = *varying.variable().type->without_arrays();
    return type.is_struct() || (type.is_matrix() && type.components == 2) ? kColumns : type.components;
}

uint32_t height_of(const Varying& varying) {
    return varying.variable().type->location_count();
}

class Grid {
public:
    explicit Grid(uint32_t rows) : rows_(rows) {}

    std::optional<Place> take(unsigned width, uint32_t height) {
        if (height > rows_)
            return {};
        const std::optional<Place> place = width == 1 ? find_column(height) : find_block(width, height);
        for (unsigned column = 0; place && column < width; ++column)
            used_[place->column + column] |= low_bits(height) << place->row;
        return place;
    }

private:
    bool is_free(Place place, unsigned width, uint32_t height) const {
        return std::ranges::none_of(std::span(used_).subspan(place.column, width),
                                    [&](uint64_t used) { return used >> place.row & low_bits(height); });
    }

    // From the top on the left; pairs then fill the right half from the bottom.
    std::optional<Place> find_block(unsigned width, uint32_t height) const {
        for (uint32_t row = 0; row + height <= rows_; ++row) {
            if (is_free({row, 0}, width, height))
                return Place{row, 0};
        }
        for (uint32_t end = rows_; width == 2 && end >= height; --end) {
            if (is_free({end - height, 2}, width, height))
                return Place{end - height, 2};
        }
        return {};
    }

    // The top of the shortest run of free rows that is long enough.
    std::optional<Place> find_column(uint32_t height) const {
        std::optional<Place> best;
        uint32_t best_length = rows_ + 1;
        for (unsigned column = 0; column < kColumns; ++column) {
            for (uint32_t row = 0; row < rows_; ++row) {
                const uint32_t length =
                    std::min<uint32_t>(std::countr_zero(used_[column] >> row), rows_ - row);
                if (length >= height && length < best_length) {
                    best = Place{row, column};
                    best_length = length;
                }
                row += length;
            }
        }
        return best;
    }

    uint32_t rows_;
    std::array<uint64_t, kColumns> used_{}; // a bit for each row
};

// Visits the scalars of a variable in order.
void for_each_scalar(ir::Builder& builder, ir::Deref* deref, FunctionRef<void(ir::Deref*)> visit) {
    if (deref->type->is_scalar())
        return visit(deref);
    for (uint32_t index = 0; index < deref->type->length; ++index)
        for_each_scalar(builder, builder.deref_child(deref, index), visit);
}

// Replaces a varying by scalars, which the entry function reads at its start or writes at its end.
std::vector<ir::Variable*> split_into_scalars(Stage& stage, ir::Variable& whole) {
    const ir::Variable original = whole;
    whole.mode = ir::Mode::shader_temp;
    whole.location = -1;
    whole.component = 0;
    const bool is_input = original.mode == ir::Mode::shader_in;
    ir::Builder builder = is_input ? stage.build_at_start() : stage.build_at_end();

    std::vector<ir::Variable*> pieces;
    for_each_scalar(builder, builder.deref(&whole), [&](ir::Deref* scalar) {
        ir::Variable* piece = pieces.emplace_back(stage.shader->add_variable(original.mode, scalar->type));
        *piece = original;
        piece->type = scalar->type;
        ir::Deref* outside = builder.deref(piece);
        builder.store(is_input ? scalar : outside, builder.load(is_input ? outside : scalar));
    });
    return pieces;
}

} // namespace

bool pack_varyings(std::span<const Varying> varyings, uint32_t rows) {
    std::vector<Varying> sorted(varyings.begin(), varyings.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const Varying& varying) {
        return std::pair(width_of(varying), height_of(varying));
    });
    Grid grid(rows);
    for (const Varying& varying : sorted) {
        const std::optional<Place> place = grid.take(width_of(varying), height_of(varying));
        if (!place)
            return false;
        for (ir::Variable* end : {varying.output, varying.input}) {
            if (end) {
                end->location = place->row;
                end->component = place->column;
            }
        }
    }
    return true;
}

bool pack_varyings_in_pieces(std::span<const Varying> varyings, uint32_t rows, Stage* producer,
                             Stage* consumer) {
    uint64_t scalars = 0;
    for (const Varying& varying : varyings)
        scalars += varying.variable().type->scalar_count();
    if (!producer || !consumer || scalars > rows * kColumns)
        return false;

    std::vector<Varying> pieces;
    for (const Varying& varying : varyings) {
        if (is_builtin_name(varying.variable().name) || !varying.output) {
            pieces.push_back(varying);
            continue;
        }
        const auto outputs = split_into_scalars(*producer, *varying.output);
        const auto inputs = split_into_scalars(*consumer, *varying.input);
        for (size_t index = 0; index < outputs.size(); ++index)
            pieces.push_back({outputs[index], inputs[index]});
    }
    return pack_varyings(pieces, rows);
}

} // namespace tepui::linker
