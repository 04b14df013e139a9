#include "linker/varying_packing.h"

#include "linker/declarations.h"
#include "linker/link_error.h"
#include "linker/locations.h"
#include "linker/parts.h"
#include "linker/varyings.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::linker {

namespace {

struct Place {
    uint32_t row = 0;
    unsigned column = 0;
};

// A mat2 takes whole rows, as the algorithm demands. So does a struct.
unsigned width_of(const ir::Type& whole) {
    const ir::Type& type = *whole.without_arrays();
    if (type.is_struct() || (type.is_matrix() && type.components == 2))
        return kLocationWords;
    return std::min(element_size(type.is_matrix() ? *type.element : type), kLocationWords);
}

// The algorithm of GLSL ES 1.00, appendix A.7, which keeps arrays and matrices in consecutive rows.
class Grid {
public:
    explicit Grid(uint32_t rows) : rows_(rows) {}

    void reserve(const ir::Variable& variable, const ir::Type& type) {
        for (const ScalarPlace& place : scalar_places(variable, type)) {
            for (uint32_t word = place.word; word < place.word + place.size; ++word)
                used_[word % kLocationWords] |= uint64_t{1} << word / kLocationWords;
        }
    }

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
        for (unsigned column = 0; column < kLocationWords; ++column) {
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
    std::array<uint64_t, kLocationWords> used_{}; // a bit for each row
};

// Visits the scalars of a variable in order.
void for_each_scalar(ir::Builder& builder, ir::Deref* deref, FunctionRef<void(ir::Deref*)> visit) {
    if (deref->type->is_scalar())
        return visit(deref);
    for (uint32_t index = 0; index < deref->type->length; ++index)
        for_each_scalar(builder, builder.deref_child(deref, index), visit);
}

// Makes a varying a temporary, which is copied from or to one new varying for each of its scalars.
std::vector<ir::Variable*> split_into_scalars(Stage& stage, ir::Variable& whole) {
    const ir::Variable original = whole;
    const uint32_t vertices = stage.is_per_vertex(whole) ? whole.type->length : 0;
    const bool is_input = original.mode == ir::Mode::shader_in;
    make_temporary(whole);

    std::vector<ir::Variable*> pieces;
    const auto copy_vertex = [&](ir::Builder& builder, uint32_t vertex) {
        const auto of_vertex = [&](ir::Variable* variable) {
            return vertices ? builder.deref_child(builder.deref(variable), vertex) : builder.deref(variable);
        };
        size_t index = 0;
        for_each_scalar(builder, of_vertex(&whole), [&](ir::Deref* scalar) {
            if (index == pieces.size()) {
                pieces.push_back(stage.shader->add_variable(original.mode, original.type));
                *pieces.back() = original;
                pieces.back()->type = vertices ? ir::array_type(scalar->type, vertices) : scalar->type;
            }
            ir::Deref* outside = of_vertex(pieces[index++]);
            builder.store(is_input ? scalar : outside, builder.load(is_input ? outside : scalar));
        });
    };
    if (!is_input)
        stage.before_each_vertex([&](ir::Builder& builder) { copy_vertex(builder, 0); });
    ir::Builder builder = stage.build_at_start();
    for (uint32_t vertex = 0; is_input && vertex < std::max(vertices, 1u); ++vertex)
        copy_vertex(builder, vertex);
    return pieces;
}

// Between separable programs, varyings with no partner of their name go together in the order of their
// declaration. The specification leaves them undefined, but applications depend on this.
void pair_leftovers(std::vector<Varying>& varyings) {
    const auto is_own_and_unplaced = [](const ir::Variable* end) {
        return end && end->location < 0 && !is_builtin_name(end->name);
    };
    auto next = varyings.begin();
    for (Varying& varying : varyings) {
        if (varying.output || !is_own_and_unplaced(varying.input))
            continue;
        next = std::find_if(next, varyings.end(), [&](const Varying& other) {
            return !other.input && is_own_and_unplaced(other.output);
        });
        if (next != varyings.end())
            next->input = std::exchange(varying.input, nullptr);
    }
}

class Packer {
public:
    Packer(Stage& producer, Stage* consumer, uint32_t rows)
        : producer_(producer), consumer_(consumer), rows_(rows), chosen_{Grid(rows), Grid(rows)} {}

    void add(Varying varying, std::span<const CapturedRange> captures) {
        if (varying.input && !varying.input->static_use)
            make_temporary(*std::exchange(varying.input, nullptr));
        if (!varying.input && !varying.output)
            return;
        if (varying.output && varying.input && !reconcile(*varying.output, *varying.input)) {
            add({.output = varying.output}, captures);
            return add({.input = varying.input}, captures);
        }
        if (varying.variable().location >= 0)
            return keep_chosen_location(varying);
        if (varying.input || is_captured(*varying.output, captures) || producer_.is(ir::Stage::TessControl))
            varyings_.push_back(varying);
        else
            make_temporary(*varying.output);
    }

    // Limits count components, so what only fits in pieces must be accepted too.
    void pack() {
        if (try_packing())
            return;
        uint64_t words = 0;
        for (const Varying& varying : varyings_)
            words += word_count(type_of(varying));
        const bool can_split = words <= rows_ * kLocationWords && !producer_.is(ir::Stage::TessControl);
        if (can_split)
            split();
        if (!can_split || !try_packing())
            fail("the varyings do not fit in the %u vectors of GL_MAX_VARYING_VECTORS", rows_);
    }

    // Scalars that follow each other in the output and in the buffer are one ir::Capture.
    void add_captures(const CapturedRange& range) {
        const std::vector<ScalarPlace> places = places_of(range.output);
        std::vector<ir::Capture>& captures = producer_.shader->captures;
        uint32_t offset = range.offset;
        uint32_t next_word = UINT32_MAX;
        for (uint32_t index = 0; index < range.scalar_count && !places.empty(); ++index) {
            const ScalarPlace& place = places[range.first_scalar + index];
            if (place.word != next_word) {
                captures.push_back({.location = place.word / kLocationWords,
                                    .component = static_cast<uint8_t>(place.word % kLocationWords),
                                    .count = 0,
                                    .stream = range.stream,
                                    .buffer = range.buffer,
                                    .offset = offset,
                                    .stride = range.stride});
            }
            captures.back().count += place.size;
            next_word = place.word + place.size;
            offset += place.size * kWordBytes;
        }
    }

private:
    const ir::Type& type_of(const Varying& varying) const {
        return varying.output ? *producer_.vertex_type(*varying.output)
                              : *consumer_->vertex_type(*varying.input);
    }

    // Stages of different programs may disagree, and then the input is undefined.
    bool reconcile(ir::Variable& output, ir::Variable& input) const {
        const ir::Type* output_type = producer_.vertex_type(output);
        const ir::Type* input_type = consumer_->vertex_type(input);
        if (!is_builtin_name(input.name) || !input_type->is_array())
            return output.patch == input.patch && same_type(output_type, input_type);
        // Each stage may give gl_TexCoord a size of its own.
        const ir::Type* longer = output_type->length > input_type->length ? output_type : input_type;
        producer_.set_vertex_type(output, longer);
        consumer_->set_vertex_type(input, longer);
        return true;
    }

    void keep_chosen_location(const Varying& varying) {
        const ir::Variable& variable = varying.variable();
        chosen_[variable.patch].reserve(variable, type_of(varying));
        move(varying, {static_cast<uint32_t>(variable.location), variable.component});
    }

    static void move(const Varying& varying, Place place) {
        for (ir::Variable* end : {varying.output, varying.input}) {
            if (end) {
                end->location = place.row;
                end->component = place.column;
            }
        }
    }

    bool try_packing() {
        std::ranges::stable_sort(varyings_, std::greater(), [this](const Varying& varying) {
            return std::pair(width_of(type_of(varying)), type_of(varying).location_count());
        });
        std::array<Grid, 2> grids = chosen_;
        for (const Varying& varying : varyings_) {
            const ir::Type& type = type_of(varying);
            const std::optional<Place> place =
                grids[varying.variable().patch].take(width_of(type), type.location_count());
            if (!place)
                return false;
            move(varying, *place);
        }
        return true;
    }

    void split() {
        for (const Varying& varying : std::exchange(varyings_, {})) {
            if (!varying.output || is_builtin_name(varying.output->name)) {
                varyings_.push_back(varying);
                continue;
            }
            const auto& outputs = pieces_[varying.output->name] =
                split_into_scalars(producer_, *varying.output);
            const auto inputs =
                varying.input ? split_into_scalars(*consumer_, *varying.input) : std::vector<ir::Variable*>();
            for (size_t index = 0; index < std::max(outputs.size(), inputs.size()); ++index)
                varyings_.push_back(
                    {outputs.empty() ? nullptr : outputs[index], inputs.empty() ? nullptr : inputs[index]});
        }
    }

    // Empty for the pieces of a geometry shader that emits no vertex.
    std::vector<ScalarPlace> places_of(const std::string& output_name) const {
        const auto pieces = pieces_.find(output_name);
        if (pieces == pieces_.end()) {
            const ir::Variable& output = *producer_.find(ir::Mode::shader_out, output_name);
            return scalar_places(output, *output.type);
        }
        std::vector<ScalarPlace> places;
        for (const ir::Variable* piece : pieces->second)
            places.push_back(scalar_places(*piece, *piece->type)[0]);
        return places;
    }

    Stage& producer_;
    Stage* consumer_;
    uint32_t rows_;
    std::array<Grid, 2> chosen_;    // the locations that the source gives, by `patch`
    std::vector<Varying> varyings_; // the others
    std::map<std::string, std::vector<ir::Variable*>> pieces_;
};

} // namespace

void pack_varyings(Stage& producer, Stage* consumer, std::span<const CapturedRange> captures, uint32_t rows) {
    std::vector<Varying> varyings =
        pair_varyings(*producer.shader, consumer ? consumer->shader.get() : nullptr);
    pair_leftovers(varyings);
    Packer packer(producer, consumer, rows);
    for (const Varying& varying : varyings)
        packer.add(varying, captures);
    packer.pack();
    for (const CapturedRange& range : captures)
        packer.add_captures(range);
}

} // namespace tepui::linker
