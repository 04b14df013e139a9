#include "drivers/cpu/simd/builder.h"

#include "drivers/cpu/simd/validate.h"
#include "drivers/cpu/simd/variables.h"
#include "util/log.h"

#include <cassert>
#include <new>
#include <numeric>
#include <utility>

namespace tepui::cpu::simd {

namespace {

// Offsets into the frame are signed 32-bit displacements, with room left for the back end's own use.
constexpr uint64_t kMaxFrameBytes = 1 << 30;

Instr with_immediate(Op op, int64_t immediate, Value a = {}, Value b = {}) {
    Instr instr(op, a.id, b.id);
    instr.imm = immediate;
    return instr;
}

Instr access(Op op, const Address& address, unsigned bytes, Value operand = {}, Load kind = Load::Ordered) {
    Instr instr(op, address.base.id, address.index.id, operand.id);
    instr.imm = address.offset;
    instr.scale = address.index ? address.scale : 1;
    instr.bytes = bytes;
    instr.load = kind;
    return instr;
}

unsigned quad_selectors(unsigned x, unsigned y, unsigned z, unsigned w) {
    return x | y << 2 | z << 4 | w << 6;
}

void guard(Builder& b, Value condition, Builder::BlockKind kind, FunctionRef<void()> then) {
    const Block body = b.block(kind);
    const Block after = b.block();
    b.branch(condition, body, after);
    b.enter(body);
    then();
    b.enter(after);
}

} // namespace

struct Builder::State {
    // What callers know as a Block. It becomes a block of the function when it is entered, if anything leads
    // to it.
    struct Label {
        BlockKind kind = BlockKind::Plain;
        bool entered = false;
        BlockId loop_header = kNoBlock;
        // The blocks that jump to it, each with the index of that successor.
        std::vector<std::pair<BlockId, unsigned>> edges;
    };

    explicit State(unsigned lanes) : function(lanes), folder(function), variables(function, folder) {}

    Value add(const Instr& instr) {
        assert(has_valid_operands(function, instr));
        return {folder.add(instr)};
    }

    void link(unsigned successor, Block target) {
        Label& label = labels[target.id];
        if (!label.entered) {
            label.edges.emplace_back(folder.block, successor);
            return;
        }
        if (label.loop_header == kNoBlock)
            internal_error("a jump back to a block that is not an open loop's header");
        function.blocks[folder.block].successors[successor] = label.loop_header;
        function.blocks[label.loop_header].predecessors.push_back(folder.block);
    }

    void start_block(const Label& label) {
        // A jump to the next block, and from nowhere else, needs no new block.
        const BlockId last = function.blocks.size() - 1;
        if (label.edges.size() == 1 && label.edges[0].first == last && !function.blocks[last].condition) {
            folder.block = last;
            return;
        }
        std::vector<BlockId> predecessors;
        for (const auto& [from, successor] : label.edges) {
            predecessors.push_back(from);
            function.blocks[from].successors[successor] = last + 1;
        }
        folder.block = function.add_block(std::move(predecessors), label.kind == BlockKind::Cold);
        variables.enter(folder.block);
    }

    // The current block becomes the loop's preheader.
    BlockId start_loop() {
        const BlockId header = function.add_block({folder.block}, false);
        function.blocks[folder.block].successors[0] = header;
        variables.open_loop(header);
        variables.enter(header);
        return folder.block = header;
    }

    Function function;
    Folder folder;
    Variables variables;
    std::vector<Label> labels{1};
    Value argument;
};

Builder::Builder(unsigned lanes, bool simplify) : state_(std::make_unique<State>(lanes)) {
    state_->folder.enabled = simplify;
    state_->function.add_block({}, false);
    state_->argument = state_->add(Instr(Op::argument));
}

Builder::~Builder() = default;

unsigned Builder::lanes() const {
    return state_->function.lanes;
}

Type Builder::type(Value value) const {
    return state_->function[value.id].type;
}

Function& Builder::finish() {
    for (const State::Label& label : state_->labels)
        if (label.entered ? label.loop_header != kNoBlock : !label.edges.empty())
            internal_error("a block was never entered, or a loop never closed");
    state_->function.find_loops();
    return state_->function;
}

Value Builder::argument() {
    return state_->argument;
}

Value Builder::scalar(int64_t value) {
    return {state_->folder.constant(Type::Scalar, value)};
}

Value Builder::imm(uint32_t bits) {
    return {state_->folder.constant(Type::Vector, bits)};
}

Value Builder::pattern(std::span<const uint32_t> lane_bits) {
    Lanes result{};
    for (unsigned i = 0; i < lanes(); ++i)
        result[i] = lane_bits[i % lane_bits.size()];
    return {state_->folder.constant(Type::Vector, result)};
}

Value Builder::lane_index() {
    Lanes indices;
    std::iota(indices.begin(), indices.end(), 0);
    return pattern(indices);
}

Value Builder::mask(bool on) {
    return {state_->folder.constant(Type::Mask, on ? state_->function.full_mask() : 0)};
}

bool Builder::is_constant(Value value, uint64_t* bits) const {
    const std::optional<uint64_t> known = state_->folder.bits(value.id);
    if (!known || (type(value) == Type::Mask && *known != 0 && *known != state_->function.full_mask()))
        return false;
    if (bits)
        *bits = *known;
    return true;
}

#define ARGUMENTS_S a.id
#define ARGUMENTS_V a.id
#define ARGUMENTS_M a.id
#define ARGUMENTS_SS a.id, b.id
#define ARGUMENTS_VV a.id, b.id
#define ARGUMENTS_MM a.id, b.id
#define ARGUMENTS_SSS a.id, b.id, c.id
#define ARGUMENTS_VVV a.id, b.id, c.id
#define ARGUMENTS_MVV a.id, b.id, c.id
#define OP(name, result, operands, flags)                                                                    \
    Value Builder::name(OPERANDS_##operands) {                                                               \
        return state_->add(Instr(Op::name, ARGUMENTS_##operands));                                           \
    }
#include "drivers/cpu/simd/ops.def"
#undef OP

Value Builder::shl16(Value a, unsigned count) {
    return state_->add(with_immediate(Op::shl16, count, a));
}

Value Builder::shr16(Value a, unsigned count) {
    return state_->add(with_immediate(Op::shr16, count, a));
}

Value Builder::sar16(Value a, unsigned count) {
    return state_->add(with_immediate(Op::sar16, count, a));
}

Value Builder::quad_swizzle(Value a, unsigned x, unsigned y, unsigned z, unsigned w) {
    return state_->add(with_immediate(Op::quad_swizzle, quad_selectors(x, y, z, w), a));
}

Value Builder::quad_shuffle(Value a, Value b, unsigned x, unsigned y, unsigned z, unsigned w) {
    return state_->add(with_immediate(Op::quad_shuffle, quad_selectors(x, y, z, w), a, b));
}

Value Builder::blend(Value a, Value b, uint16_t lane_bits) {
    return state_->add(with_immediate(Op::blend, lane_bits & state_->function.full_mask(), a, b));
}

Value Builder::load_scalar(const Address& address, unsigned bytes, Load kind) {
    return state_->add(access(Op::load_scalar, address, bytes, {}, kind));
}

void Builder::store_scalar(const Address& address, unsigned bytes, Value value) {
    state_->add(access(Op::store_scalar, address, bytes, value));
}

Value Builder::load(const Address& address, Load kind) {
    return state_->add(access(Op::load, address, lanes() * kLaneBytes, {}, kind));
}

void Builder::store(const Address& address, Value value) {
    state_->add(access(Op::store, address, lanes() * kLaneBytes, value));
}

Value Builder::load_splat(const Address& address, unsigned bytes, Load kind) {
    return state_->add(access(Op::load_splat, address, bytes, {}, kind));
}

Value Builder::load_piece(Value into, const Address& address, unsigned bytes, unsigned piece, Load kind) {
    Instr instr = access(Op::load_piece, address, bytes, into, kind);
    instr.piece = piece;
    return state_->add(instr);
}

void Builder::store_piece(const Address& address, Value value, unsigned bytes, unsigned piece) {
    Instr instr = access(Op::store_piece, address, bytes, value);
    instr.piece = piece;
    state_->add(instr);
}

Value Builder::gather(Value base, Value offsets, Value mask, Load kind) {
    uint64_t bits = 0;
    if (mask && is_constant(mask, &bits))
        return bits ? gather(base, offsets, {}, kind) : imm(0);
    Instr instr(Op::gather, base.id, offsets.id, mask.id);
    instr.load = kind;
    return state_->add(instr);
}

std::array<Value, kMaxLanes> Builder::lanes_of(Value vector) {
    std::array<Value, kMaxLanes> result;
    for (unsigned i = 0; i < lanes(); ++i)
        result[i] = state_->add(with_immediate(Op::lane, i, vector));
    return result;
}

Value Builder::atomic(Atomic op, const Address& address, unsigned bytes, Value value, Value expected) {
    constexpr Op kOpcodes[] = {Op::atomic_add, Op::atomic_exchange, Op::atomic_compare_exchange};
    Instr instr = access(kOpcodes[static_cast<unsigned>(op)], address, bytes, value);
    if (op == Atomic::CompareExchange)
        instr.args[3] = expected.id;
    return state_->add(instr);
}

void Builder::fence() {
    state_->add(Instr(Op::fence));
}

Value Builder::frame(uint32_t bytes) {
    const uint32_t offset = state_->function.frame_bytes;
    const uint64_t end = offset + align_up(uint64_t{bytes}, kFrameAlignment);
    if (end > kMaxFrameBytes)
        throw std::bad_alloc();
    state_->function.frame_bytes = end;
    return {state_->function.append(0, with_immediate(Op::frame, offset))};
}

void Builder::call(Value function, Value first, Value second) {
    state_->add(Instr(Op::call, function.id, first.id, second.id));
}

Variable Builder::variable(Type type) {
    return {state_->variables.declare(type)};
}

Variable Builder::variable(Value initial) {
    const Variable result = variable(type(initial));
    set(result, initial);
    return result;
}

Value Builder::get(Variable variable) {
    return {state_->variables.read(variable.id, state_->folder.block)};
}

void Builder::set(Variable variable, Value value) {
    assert(value && type(value) == state_->variables.type(variable.id));
    state_->variables.write(variable.id, state_->folder.block, value.id);
}

Block Builder::block(BlockKind kind) {
    state_->labels.push_back({kind});
    return {static_cast<uint32_t>(state_->labels.size() - 1)};
}

void Builder::enter(Block block) {
    jump(block);
    State::Label& label = state_->labels[block.id];
    label.entered = true;
    if (label.edges.empty())
        return;
    state_->start_block(label);
    if (label.kind == BlockKind::LoopHeader)
        label.loop_header = state_->start_loop();
}

void Builder::jump(Block target) {
    if (state_->folder.block != kNoBlock)
        state_->link(0, target);
    state_->folder.block = kNoBlock;
}

void Builder::branch(Value condition, Block if_nonzero, Block if_zero) {
    assert(condition && type(condition) == Type::Scalar);
    uint64_t bits = 0;
    if (state_->folder.block == kNoBlock || if_nonzero.id == if_zero.id || is_constant(condition, &bits))
        return jump(bits ? if_nonzero : if_zero);
    state_->function.blocks[state_->folder.block].condition = condition.id;
    state_->link(0, if_nonzero);
    state_->link(1, if_zero);
    state_->folder.block = kNoBlock;
}

void Builder::close_loop(Block header) {
    const BlockId block = std::exchange(state_->labels[header.id].loop_header, kNoBlock);
    if (block != kNoBlock)
        state_->variables.close_loop(block);
}

void Builder::if_(Value condition, FunctionRef<void()> then) {
    guard(*this, condition, BlockKind::Plain, then);
}

void Builder::if_else(Value condition, FunctionRef<void()> then, FunctionRef<void()> otherwise) {
    const Block first = block();
    const Block second = block();
    const Block after = block();
    branch(condition, first, second);
    enter(first);
    then();
    jump(after);
    enter(second);
    otherwise();
    enter(after);
}

void Builder::if_rarely(Value condition, FunctionRef<void()> then) {
    guard(*this, condition, BlockKind::Cold, then);
}

void Builder::do_while(FunctionRef<Value()> body) {
    const Block header = block(BlockKind::LoopHeader);
    const Block after = block();
    enter(header);
    branch(body(), header, after);
    close_loop(header);
    enter(after);
}

} // namespace tepui::cpu::simd
