#include "compiler/ir/fields.h"
#include "compiler/ir/serialize.h"
#include "compiler/ir/serialize/format.h"
#include "util/bits.h"

#include <unordered_map>

namespace tepui::ir {

namespace {

using namespace serial;

class Writer {
public:
    explicit Writer(const Shader& shader)
        : shader_(shader), bytes_(sizeof(Checksum)), numbers_(shader.value_count) {}

    std::vector<uint8_t> run() {
        number(shader_.stage);
        record(shader_.info);
        list(shader_.constant_data);
        number(shader_.captures.size());
        for (const Capture& capture : shader_.captures)
            record(capture);
        variables(shader_.variables);
        number(shader_.functions.size());
        for (const auto& function : shader_.functions)
            signature(*function);
        for (const auto& function : shader_.functions) {
            variables(function->locals);
            region(function->body);
        }
        const Checksum sum = checksum(std::span(bytes_).subspan(sizeof(Checksum)));
        std::memcpy(bytes_.data(), &sum, sizeof(sum));
        return std::move(bytes_);
    }

private:
    template <typename Number>
    void number(Number value) {
        auto bits = static_cast<uint64_t>(value);
        for (; bits >= kMoreBytes; bits >>= kBitsPerByte)
            bytes_.push_back(bits | kMoreBytes);
        bytes_.push_back(bits);
    }

    template <typename List>
    void list(const List& items) {
        number(items.size());
        for (auto item : items)
            number(static_cast<std::make_unsigned_t<decltype(item)>>(item));
    }

    // Which fields differ from their initial values, and then those.
    void record(Record<const void> record) {
        uint64_t changed = 0;
        for (size_t index = 0; index < record.fields.size(); ++index)
            changed |= uint64_t{record.fields[index].get(record.owner) != record.fields[index].initial()}
                       << index;
        number(changed);
        for (unsigned index : SetBits(changed))
            number(record.fields[index].get(record.owner));
    }

    template <typename Declaration>
    void declaration(const Declaration& declared) {
        list(declared.name);
        type(*declared.type);
        record(declared);
    }

    // 0 announces a new one.
    void type(const Type& type) {
        if (const auto known = types_.find(&type); known != types_.end())
            return number(known->second + 1);
        number(0);
        number(type.kind);
        if (type.is_vector()) {
            number(type.scalar);
            number(type.components);
            number(type.bit_size);
        } else if (type.is_struct()) {
            list(type.name);
            number(type.members.size());
            for (const Member& member : type.members)
                declaration(member);
        } else if (type.element) {
            this->type(*type.element);
            number(type.length);
            number(type.stride);
            number(type.row_major);
        } else {
            record(type.image);
        }
        types_.emplace(&type, types_.size());
    }

    void variables(const std::vector<std::unique_ptr<Variable>>& declared) {
        number(declared.size());
        for (const auto& variable : declared) {
            variables_.emplace(variable.get(), variables_.size());
            declaration(*variable);
            number(variable->mode);
            list(variable->initializer);
        }
    }

    void signature(const Function& function) {
        functions_.emplace(&function, functions_.size());
        list(function.name);
        number(&function == shader_.entry);
        number(function.parameters.size());
        for (const Parameter& parameter : function.parameters)
            declaration(parameter);
    }

    void define(const Instr& instr) {
        numbers_[instr.id] = count_++;
        number(instr.components);
        number(instr.bit_size);
        record(instr);
    }

    // Counting back keeps the numbers small.
    void reference(const Instr* instr) { number(count_ - numbers_[instr->id]); }

    void construct(const Construct& construct) {
        for (const std::span<Phi*>& phis : {construct.header, construct.results}) {
            number(phis.size());
            for (const Phi* phi : phis)
                define(*phi);
        }
        for (const Region& nested : construct.regions())
            region(nested);
    }

    void details(const Instr& instr) {
        if (const Constant* constant = instr.as<Constant>()) {
            for (uint64_t bits : std::span(constant->bits).first(instr.components))
                number(bits);
        } else if (const Swizzle* swizzle = instr.as<Swizzle>()) {
            for (uint8_t lane : std::span(swizzle->lanes).first(instr.components))
                number(lane);
        } else if (const Jump* jump = instr.as<Jump>(); jump && instr.op != Op::return_) {
            reference(jump->target);
        } else if (const Call* call = instr.as<Call>()) {
            number(functions_.at(call->callee));
        } else if (const Deref* deref = instr.as<Deref>()) {
            type(*deref->type);
            number(deref->mode);
            number(instr.op == Op::deref_var ? variables_.at(deref->variable) : deref->index);
        } else if (const Intrinsic* intrinsic = instr.as<Intrinsic>()) {
            // Most have none, and asking each field takes longer than all the rest.
            if (intrinsic->imm == Immediates())
                number(0);
            else
                record(intrinsic->imm);
        } else if (const ImageOp* image = instr.as<ImageOp>()) {
            record(image->image.shape);
            record(image->image);
            number(image->present.bits);
        } else if (const Construct* nested = instr.as<Construct>()) {
            construct(*nested);
        }
    }

    void region(const Region& region) {
        for (const Instr* instr : region) {
            number(instr->op);
            number(instr->source_count);
            for (unsigned index = 0; index < instr->source_count; ++index)
                reference(instr->source(index));
            define(*instr);
            details(*instr);
        }
        number(Op::Count);
    }

    const Shader& shader_;
    std::vector<uint8_t> bytes_;
    std::vector<uint32_t> numbers_; // by id
    uint32_t count_ = 0;
    std::unordered_map<const Type*, size_t> types_;
    std::unordered_map<const Variable*, size_t> variables_;
    std::unordered_map<const Function*, size_t> functions_;
};

} // namespace

std::vector<uint8_t> serialize(const Shader& shader) {
    return Writer(shader).run();
}

} // namespace tepui::ir
