// Values, control flow and the tables of bindings.

#include "drivers/intel/compiler/translator.h"

#include "compiler/ir/rewrite.h"
#include "util/bits.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::intel {

using ir::Op;

namespace {

std::span<ir::Phi* const> phis_of(const ir::Jump& jump) {
    return jump.op == Op::break_ ? jump.target->results : jump.target->header;
}

} // namespace

Binding binding_of(ir::Value resource, Binding::Source source) {
    const ir::Immediates& imm = resource->as<ir::Intrinsic>()->imm;
    const uint32_t element = ir::constant_bits(resource->source(0)).value_or(0);
    return {source, imm.resource, imm.set, imm.binding,
            imm.count ? std::min(element, imm.count - 1) : element};
}

Binding buffer_of(const ir::Intrinsic& access) {
    if (access.source(0)->op != Op::resource)
        return {access.imm.mode == ir::Mode::mem_push_const ? Binding::Constants : Binding::ConstantData};
    Binding buffer = binding_of(access.source(0));
    if (!is_buffer(buffer.kind))
        buffer.source = Binding::Parameters;
    return buffer;
}

Translator::Translator(const ir::Shader& shader, unsigned lanes, CompiledStage& stage)
    : shader_(shader), usage_(compiler::gather_usage(shader)), stage_(stage), e_(lanes),
      values_(shader.value_count), writes_images_(writes_images(shader)) {
    stage.has_side_effects = usage_.writes_memory;
}

unsigned Translator::place_constants(unsigned first) {
    first_register_ = first;
    return first + stage_.pushed_registers;
}

std::optional<Operand> Translator::pushed_word(const Binding& buffer, uint32_t offset) const {
    unsigned first = first_register_;
    for (const PushedRange& range : stage_.pushed) {
        if (range.buffer == buffer && offset >= range.start && offset < range.end)
            return scalar(general(first + (offset - range.start) / kRegisterBytes),
                          offset % kRegisterBytes / sizeof(uint32_t));
        first += range.registers();
    }
    return std::nullopt;
}

void Translator::refuse(const ir::Instr& instr) {
    throw CompileError{strprintf("this GPU's driver has no %d-bit %s", instr.bit_size,
                                 std::string(ir::info(instr.op).name).c_str())};
}

Operand Translator::input(const ir::Intrinsic& load) {
    refuse(load);
}

void Translator::stage_operation(const ir::Intrinsic& operation) {
    refuse(operation);
}

uint32_t Translator::index_in(std::vector<Binding>& table, const Binding& binding, unsigned limit) {
    const auto found = std::ranges::find(table, binding);
    if (found != table.end())
        return found - table.begin();
    if (table.size() == limit)
        throw CompileError{
            strprintf("a shader uses more than %u buffers and images, or more than %u samplers",
                      kMostBindings, kMostSamplers)};
    table.push_back(binding);
    return table.size() - 1;
}

Operand Translator::read(ir::Value value, Type type, unsigned component) {
    const Operand& operand = values_[value->id][component];
    return retyped(type == Type::F ? operand : e_.without_modifiers(operand), type);
}

Operand Translator::cached(const std::tuple<uint32_t, uint32_t, uint32_t>& key, FunctionRef<Operand()> load) {
    const auto found = cache_.find(key);
    return found != cache_.end() ? found->second : cache_[key] = load();
}

bool Translator::test(ir::Value condition) {
    if (condition->op == Op::inot && tested_ != condition)
        return !test(condition->source(0));
    if (std::exchange(tested_, condition) != condition && !compare(condition, special(Special::Null)))
        e_.compare(Condition::NotEqual, read(condition, Type::D), immediate(0, Type::D));
    return false;
}

Code Translator::translate() {
    translate(shader_.entry->body);
    end_thread();
    Code code = e_.finish();
    code.scratch_bytes = align_up(shader_.info.scratch_size, sizeof(uint32_t)) * e_.lanes;
    return code;
}

void Translator::translate(const ir::Region& region) {
    const auto visible = cache_;
    tested_ = nullptr;
    for (ir::Instr* instr : region)
        translate(*instr);
    tested_ = nullptr;
    cache_ = visible;
}

void Translator::declare(std::span<ir::Phi* const> phis) {
    for (const ir::Phi* phi : phis) {
        for (unsigned component = 0; component < phi->components; ++component)
            values_[phi->id][component] = e_.merged_value();
    }
}

// As if all at once.
void Translator::copy_to_phis(std::span<ir::Phi* const> phis, const ir::Instr& giver) {
    std::vector<std::pair<Operand, Operand>> copies;
    for (const ir::Phi* phi : phis) {
        const ir::Value given = giver.source(phi->index);
        for (unsigned component = 0; given->op != Op::undef && given != phi && component < phi->components;
             ++component) {
            Operand source = values_[given->id][component];
            const auto overwrites = [&](const auto& copy) {
                return source.file == File::Virtual && copy.first.number == source.number;
            };
            if (std::ranges::any_of(copies, overwrites))
                source = e_.move(e_.value(), source).target;
            copies.emplace_back(values_[phi->id][component], source);
        }
    }
    for (const auto& [target, source] : copies)
        e_.move(target, source);
}

void Translator::translate_jump(const ir::Jump& jump) {
    copy_to_phis(phis_of(jump), jump);
    if (jump.target->op == Op::loop && (jump.op == Op::break_ || jump.region != &jump.target->body()))
        e_.emit(jump.op == Op::break_ ? Opcode::Break : Opcode::Cont);
}

void Translator::translate_if(ir::Construct& construct) {
    const auto is_bare = [&](const ir::Region& region) { return region.first == region.last; };
    const auto is_empty = [&](const ir::Region& region) {
        return is_bare(region) && ir::falls_through(region) && construct.results.empty();
    };
    declare(construct.results);
    const bool is_inverted = is_empty(construct.then_region());
    const ir::Region &first = construct.region_storage[is_inverted],
                     &second = construct.region_storage[!is_inverted];
    // Lanes that stay in the loop may write its results too, as they will again.
    const bool only_breaks =
        is_empty(second) && is_bare(first) && first.last->op == Op::break_ && !ir::falls_through(first);
    if (only_breaks)
        copy_to_phis(phis_of(*ir::last_jump(first)), *first.last);
    const bool is_opposite = test(construct.source(0));
    e_.emit(only_breaks ? Opcode::Break : Opcode::If).predicate = Predicate::Lane;
    e_.last().inverts = is_inverted != is_opposite;
    if (only_breaks)
        return;
    translate(first);
    if (!is_empty(second)) {
        e_.emit(Opcode::Else);
        translate(second);
    }
    e_.emit(Opcode::Endif);
}

void Translator::translate_loop(ir::Construct& construct) {
    declare(construct.results);
    declare(construct.header);
    copy_to_phis(construct.header, construct);
    e_.emit(Opcode::Nop).marker = Operation::LoopStart;
    translate(construct.body());
    Operation& repeat = e_.emit(Opcode::While);
    // A lane that has terminated, here or before, must not keep the thread in the loop.
    if (has_running_flag_) {
        repeat.predicate = Predicate::Lane;
        repeat.flag = kRunningFlag;
    }
}

void Translator::translate(ir::Instr& instr) {
    Components& result = values_[instr.id];
    const ir::Intrinsic* intrinsic = instr.as<ir::Intrinsic>();
    const auto each_component = [&](auto make) {
        for (unsigned component = 0; component < instr.components; ++component)
            result[component] = make(component);
    };
    if (instr.bit_size > 32)
        refuse(instr);
    if (const ir::ImageOp* operation = instr.as<ir::ImageOp>())
        return image_operation(*operation);
    switch (instr.op) {
    case Op::constant:
        return each_component([&](unsigned lane) {
            return immediate(instr.as<ir::Constant>()->bits[lane] * (instr.bit_size == 1 ? ~0u : 1));
        });
    case Op::undef: return each_component([](unsigned) { return immediate(0); });
    case Op::vec: return each_component([&](unsigned lane) { return values_[instr.source(lane)->id][0]; });
    case Op::swizzle:
        return each_component([&](unsigned lane) {
            return values_[instr.source(0)->id][instr.as<ir::Swizzle>()->lanes[lane]];
        });
    case Op::load_system_value:
        return each_component([&](unsigned lane) { return system_value(intrinsic->imm.builtin, lane); });
    case Op::if_: return translate_if(*instr.as<ir::Construct>());
    case Op::loop: return translate_loop(*instr.as<ir::Construct>());
    case Op::break_:
    case Op::continue_: return translate_jump(*instr.as<ir::Jump>());
    case Op::return_:
    case Op::resource: return;
    case Op::load_input: result[0] = input(*intrinsic); return;
    case Op::store_output:
        outputs_[{intrinsic->imm.location, intrinsic->imm.component, intrinsic->imm.blend_index}] =
            values_[instr.source(0)->id][0];
        return;
    case Op::load_memory: return load_memory(*intrinsic);
    case Op::store_memory: return store_memory(*intrinsic);
    case Op::atomic_memory:
        result[0] = atomic(intrinsic->imm.atomic, memory_surface(*intrinsic), false,
                           {{read(instr.source(1), Type::UD)}}, instr.source(2),
                           instr.source(instr.source_count - 1));
        return;
    case Op::buffer_size:
        result[0] = look_up(binding_index(binding_of(instr.source(0))), 0, Lookup::Size, {{immediate(0)}});
        return;
    case Op::barrier: return barrier(intrinsic->imm);
    case Op::ddx:
    case Op::ddy: result[0] = derivative(*intrinsic); return;
    default: return intrinsic ? stage_operation(*intrinsic) : void(result[0] = arithmetic(instr));
    }
}

} // namespace tepui::intel
