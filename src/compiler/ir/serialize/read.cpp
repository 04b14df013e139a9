#include "compiler/ir/builder.h"
#include "compiler/ir/fields.h"
#include "compiler/ir/serialize.h"
#include "compiler/ir/serialize/format.h"
#include "compiler/ir/validate.h"
#include "util/bits.h"

namespace tepui::ir {

namespace {

using namespace serial;

struct Damaged {};

void require(bool holds) {
    if (!holds)
        throw Damaged();
}

// Mirrors the writer. It checks only what it must to build the shader, and the validator checks the rest.
class Reader {
public:
    explicit Reader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

    std::unique_ptr<Shader> run() {
        auto shader = std::make_unique<Shader>(choice<Stage>());
        record(shader->info);
        list(shader->constant_data);
        shader->captures.resize(count());
        for (Capture& capture : shader->captures)
            record(capture);
        variables(shader->variables);
        for (size_t left = count(); left > 0; --left)
            signature(*shader);
        for (const auto& function : shader->functions) {
            variables(function->locals);
            Builder builder(*shader, *function);
            region(builder, function->body, 0);
        }
        require(bytes_.empty());
        return shader;
    }

private:
    uint64_t number(uint64_t highest = UINT64_MAX) {
        uint64_t value = 0;
        uint8_t byte = kMoreBytes;
        for (unsigned shift = 0; byte & kMoreBytes; shift += kBitsPerByte) {
            require(!bytes_.empty() && shift < 64);
            byte = bytes_.front();
            bytes_ = bytes_.subspan(1);
            value |= (byte & low_bits(kBitsPerByte)) << shift;
        }
        require(value <= highest);
        return value;
    }

    // Each item takes at least a byte.
    size_t count() { return number(bytes_.size()); }

    template <typename Enum>
    Enum choice() {
        return static_cast<Enum>(number(kEnumNames<Enum>.size() - 1));
    }

    template <typename Items>
    static auto& item(Items& items, uint64_t index) {
        require(index < items.size());
        return items[index];
    }

    template <typename List>
    void list(List& items) {
        items.resize(count());
        for (auto& element : items)
            element = static_cast<typename List::value_type>(number());
    }

    void record(Record<void> record) {
        for (unsigned index : SetBits(number(low_bits(record.fields.size())))) {
            const auto value = static_cast<int64_t>(number());
            require(record.fields[index].accepts(value));
            record.fields[index].set(record.owner, value);
        }
    }

    template <typename Declaration>
    Declaration declaration(unsigned depth = 0) {
        Declaration declared;
        list(declared.name);
        declared.type = type(depth);
        record(declared);
        return declared;
    }

    const Type* new_vector() {
        const auto scalar = choice<Scalar>();
        const unsigned components = number(kMaxComponents);
        const unsigned bit_size = number(64);
        require(components && std::has_single_bit(bit_size));
        return vector_type(scalar, components, bit_size);
    }

    const Type* new_struct(unsigned depth) {
        std::string name;
        list(name);
        std::vector<Member> members;
        for (size_t left = count(); left > 0; --left)
            members.push_back(declaration<Member>(depth + 1));
        return struct_type(std::move(name), std::move(members));
    }

    const Type* new_type(unsigned depth) {
        const auto kind = choice<Type::Kind>();
        require(kind != Type::Kind::Void);
        if (kind == Type::Kind::Vector)
            return new_vector();
        if (kind == Type::Kind::Struct)
            return new_struct(depth);
        if (kind == Type::Kind::Matrix || kind == Type::Kind::Array) {
            const Type* element = type(depth + 1);
            require(kind == Type::Kind::Array || element->is_vector());
            const uint32_t length = number(UINT32_MAX);
            const uint32_t stride = number(UINT32_MAX);
            const bool row_major = number(1);
            return kind == Type::Kind::Array ? array_type(element, length, stride)
                                             : matrix_type(element, length, stride, row_major);
        }
        ImageShape shape;
        record(shape);
        return opaque_type(kind, shape);
    }

    const Type* type(unsigned depth = 0) {
        // A matrix and its column are two levels that Type::depth() does not count.
        require(depth <= kMaxNesting + 1);
        if (const uint64_t known = number())
            return item(types_, known - 1);
        return types_.emplace_back(new_type(depth));
    }

    void variables(std::vector<std::unique_ptr<Variable>>& declared) {
        for (size_t left = count(); left > 0; --left) {
            Variable& variable = *declared.emplace_back(std::make_unique<Variable>(declaration<Variable>()));
            variable.mode = choice<Mode>();
            list(variable.initializer);
            variables_.push_back(&variable);
        }
    }

    void signature(Shader& shader) {
        Function* function = shader.add_function({});
        list(function->name);
        if (number(1))
            shader.entry = function;
        for (size_t left = count(); left > 0; --left)
            function->parameters.push_back(declaration<Parameter>());
    }

    void define(Instr* instr) {
        instrs_.push_back(instr);
        instr->components = number(kMaxComponents);
        instr->bit_size = number(64);
        record(*instr);
    }

    Instr* reference() { return item(instrs_, instrs_.size() - number()); }

    void construct(Builder& builder, Construct& construct, unsigned depth) {
        for (size_t left = count(); left > 0; --left)
            define(builder.add_header_phi(&construct, 0, 0));
        for (size_t left = count(); left > 0; --left)
            define(builder.add_result(&construct, 0, 0));
        for (Region& nested : construct.regions())
            region(builder, nested, depth + 1);
    }

    void details(Builder& builder, Instr& instr, unsigned depth) {
        if (Constant* constant = instr.as<Constant>()) {
            for (uint64_t& bits : std::span(constant->bits).first(instr.components))
                bits = number();
        } else if (Swizzle* swizzle = instr.as<Swizzle>()) {
            for (uint8_t& lane : std::span(swizzle->lanes).first(instr.components))
                lane = number(kMaxComponents);
        } else if (Jump* jump = instr.as<Jump>(); jump && instr.op != Op::return_) {
            jump->set_target(reference()->as<Construct>());
        } else if (Call* call = instr.as<Call>()) {
            call->callee = item(builder.shader.functions, number()).get();
        } else if (Deref* deref = instr.as<Deref>()) {
            deref->type = type();
            deref->mode = choice<Mode>();
            if (instr.op == Op::deref_var)
                deref->variable = item(variables_, number());
            else
                deref->index = number(UINT32_MAX);
        } else if (Intrinsic* intrinsic = instr.as<Intrinsic>()) {
            record(intrinsic->imm);
        } else if (ImageOp* image = instr.as<ImageOp>()) {
            record(image->image.shape);
            record(image->image);
            image->present.bits = number(low_bits(kEnumNames<ImageSource>.size()));
        } else if (Construct* nested = instr.as<Construct>()) {
            construct(builder, *nested, depth);
        }
    }

    void region(Builder& builder, Region& region, unsigned depth) {
        require(depth <= kMaxNesting);
        for (Op op; (op = static_cast<Op>(number(static_cast<uint64_t>(Op::Count)))) != Op::Count;) {
            Instr* instr = builder.create(op, {});
            region.insert_before(nullptr, instr);
            for (size_t left = number(UINT16_MAX); left > 0; --left)
                instr->append_source(builder.shader.arena, reference());
            define(instr);
            details(builder, *instr, depth);
        }
    }

    std::span<const uint8_t> bytes_;
    std::vector<const Type*> types_;
    std::vector<Variable*> variables_;
    std::vector<Instr*> instrs_;
};

} // namespace

std::unique_ptr<Shader> deserialize(std::span<const uint8_t> bytes) {
    try {
        require(bytes.size() >= sizeof(Checksum));
        const std::span<const uint8_t> payload = bytes.subspan(sizeof(Checksum));
        const Checksum sum = checksum(payload);
        require(std::memcmp(&sum, bytes.data(), sizeof(sum)) == 0);
        std::unique_ptr<Shader> shader = Reader(payload).run();
        require(!find_violation(*shader));
        return shader;
    } catch (const Damaged&) {
        return nullptr;
    }
}

} // namespace tepui::ir
