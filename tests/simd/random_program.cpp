#include "simd/random_program.h"

#include <cstddef>
#include <cstring>
#include <random>
#include <utility>

namespace tepui::cpu::simd {

namespace {

constexpr uint32_t kEdgeCases[] = {
    0,          1,          2,          15,         16,         31,         32,         33,
    63,         64,         0x7f,       0x80,       0xff,       0x100,      0x7c00,     0x7c01,
    0x7fff,     0x8000,     0xffff,     0x80008000, 0x7fff7fff, 0x80808080, 0x007fffff, 0x00800000,
    0x33000000, 0x33000001, 0x3f000000, 0x3f800000, 0x3fc00000, 0x40200000, 0x477fefff, 0x477ff000,
    0x4effffff, 0x4f000000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000, 0x7fffffff, 0x80000000,
    0xbf000000, 0xbf800000, 0xcf000000, 0xcf000001, 0xff800000, 0xfffffffe, 0xffffffff,
};

uint32_t random_word(std::minstd_rand& random) {
    switch (random() % 4) {
    case 0: return random() << 8 ^ random();
    case 1: return std::bit_cast<uint32_t>(static_cast<float>(random() % 2000) / 16 - 60);
    default: return kEdgeCases[random() % std::size(kEdgeCases)];
    }
}

// On x86-64, it overwrites every register that a call may.
void record_call(TestMemory* memory, uint64_t value) {
    const bool stack_is_aligned = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) % 16 == 0;
    memory->calls = stack_is_aligned ? memory->calls * 31 + value : reinterpret_cast<uintptr_t>(&value);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx"))
        asm volatile("vzeroall");
    asm volatile(".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11; mov $-1, %%\\r; .endr" ::
                     : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "memory");
#endif
}

// Random numbers are drawn in statements of their own, so that their order is fixed.
class Generator {
public:
    Generator(Builder& builder, uint32_t seed, unsigned statements)
        : b(builder), random_(seed + 1), remaining_(statements) {
        random_.discard(3);
    }

    void run() {
        frame_ = b.frame(kFrameBytes);
        for (unsigned offset = 0; offset < kFrameBytes; offset += vector_bytes())
            b.store({frame_, offset}, b.imm(offset));
        for (const Type type : {Type::Scalar, Type::Vector, Type::Mask}) {
            reach_[index(type)] = 2 << below(6);
            for (unsigned count = 1 + below(reach_[index(type)]); count > 0; --count)
                variables_.push_back(b.variable(keep(fresh(type))));
        }
        while (remaining_ > 0)
            statement(0);
        for (const Variable variable : variables_)
            observe(b.get(variable));
    }

private:
    static constexpr unsigned kFrameBytes = 512;
    static constexpr unsigned kMaxDepth = 4;

    struct Loop {
        Block next;
        Block exit;
    };

    static unsigned index(Type type) { return static_cast<unsigned>(type); }
    unsigned below(unsigned limit) { return random_() / 16 % limit; }
    unsigned vector_bytes() const { return b.lanes() * kLaneBytes; }
    Type any_type() { return below(2) ? Type::Vector : static_cast<Type>(below(3)); }
    Variable any_variable() { return variables_[below(variables_.size())]; }

    Value keep(Value value) {
        values_[index(b.type(value))].push_back(value);
        return value;
    }

    Value pick(Type type) {
        const std::vector<Value>& values = values_[index(type)];
        if (values.empty() || below(8) == 0)
            return constant(type);
        const unsigned reach = below(2) ? 3 : reach_[index(type)];
        return values[values.size() - 1 - below(std::min<size_t>(values.size(), reach))];
    }

    Value constant(Type type) {
        const uint32_t words[] = {random_word(random_), random_word(random_), random_word(random_)};
        if (type == Type::Scalar)
            return b.scalar(below(4) ? static_cast<int32_t>(words[0]) : int64_t{words[0]} << 20);
        if (type == Type::Mask)
            return below(2) ? b.mask(below(2)) : b.bits_to_mask(b.scalar(words[0]));
        return below(4) ? b.imm(words[0]) : b.pattern(words);
    }

    // Within kFrameBytes of base + offset, with room for a vector.
    Address address(Value base, unsigned offset) {
        offset += 8 * below(16);
        const unsigned form = below(6);
        if (form >= 3 || values_[index(Type::Scalar)].empty())
            return {base, offset};
        const unsigned shift = below(4);
        const Value element = b.s_and(pick(Type::Scalar), b.scalar(0x18));
        if (form == 0)
            return {base, offset, element, static_cast<uint8_t>(1 << shift)};
        const Value scaled = b.s_shl(b.s_add(element, b.scalar(8)), b.scalar(shift));
        return form == 1 ? Address(b.s_add(scaled, base), offset) : Address(base, offset, scaled);
    }

    Address writable() {
        return below(3) ? address(b.argument(), offsetof(TestMemory, output) + 64 * below(48))
                        : address(frame_, 0);
    }

    Value fresh(Type type) {
        const auto kind = static_cast<Load>(below(3));
        const Address source = kind == Load::Ordered ? writable() : address(b.argument(), 64 * below(48));
        if (type == Type::Scalar)
            return b.load_scalar(source, 1 << below(4), kind);
        if (type == Type::Mask)
            return b.sign_mask(b.load(source, kind));
        const unsigned bytes = kLaneBytes << below(3);
        const unsigned piece = below(vector_bytes() / bytes);
        switch (below(6)) {
        case 0: return b.load_splat(source, bytes, kind);
        case 1: return b.load_piece(pick(Type::Vector), source, bytes, piece, kind);
        case 2: {
            const Value offsets = b.isub(b.iand(pick(Type::Vector), b.imm(0xff)), b.imm(0x80));
            return b.gather(b.s_add(b.argument(), b.scalar(0x80)), offsets,
                            below(2) ? pick(Type::Mask) : Value{}, kind);
        }
        default: return b.load(source, kind);
        }
    }

    // Mixes the value into the output, so that no later store hides it.
    void observe(Value value) {
        const Address target(b.argument(), offsetof(TestMemory, output) + 64 * (56 + below(8)));
        if (b.type(value) == Type::Mask)
            value = b.mask_to_bits(value);
        if (b.type(value) == Type::Scalar)
            b.store_scalar(target, 8, b.s_add(b.load_scalar(target, 8, Load::Ordered), value));
        else
            b.store(target, b.iadd(b.load(target, Load::Ordered), value));
    }

    void write() {
        const Address target = writable();
        const unsigned bytes = kLaneBytes << below(3);
        const unsigned piece = below(vector_bytes() / bytes);
        const Value vector = pick(Type::Vector);
        const Value scalar = pick(Type::Scalar);
        const Value expected = below(2) ? pick(Type::Scalar) : b.load_scalar(target, 8, Load::Ordered);
        switch (below(6)) {
        case 0: return b.store(target, vector);
        case 1: return b.store_scalar(target, 1 << below(4), scalar);
        case 2:
            keep(b.atomic(static_cast<Atomic>(below(3)), target, std::min(bytes, 8u), scalar, expected));
            break;
        case 3: return b.fence();
        default: return b.store_piece(target, vector, bytes, piece);
        }
    }

    Value with_immediate() {
        const Value x = pick(Type::Vector);
        const Value y = pick(Type::Vector);
        const unsigned bits = below(0x10000);
        switch (below(8)) {
        case 0: return b.shl16(x, bits % 18);
        case 1: return b.shr16(x, bits % 18);
        case 2: return b.sar16(x, bits % 18);
        case 3: return b.quad_swizzle(x, bits & 3, bits >> 2 & 3, bits >> 4 & 3, bits >> 6 & 3);
        case 4: return b.quad_shuffle(x, y, bits & 3, bits >> 2 & 3, bits >> 4 & 3, bits >> 6 & 3);
        case 5: return b.blend(x, y, bits);
        case 6: return b.fneg(x);
        default: return b.lanes_of(x)[bits % b.lanes()];
        }
    }

    Value operation() {
        constexpr Op kFrequent[] = {Op::fma,          Op::fms,   Op::fnma,     Op::select,
                                    Op::mask_not,     Op::s_add, Op::mask_and, Op::mask_or,
                                    Op::mask_and_not, Op::ixor,  Op::iadd};
        const Op op =
            below(3) ? static_cast<Op>(below(kPlainOpCount)) : kFrequent[below(std::size(kFrequent))];
        std::array<Value, 3> operands;
        for (size_t i = 0; i < std::strlen(info(op).operands); ++i)
            operands[i] = pick(type_named(info(op).operands[i]));
        return apply_with_one_nan(b, op, operands);
    }

    Value condition() {
        const Value x = pick(Type::Scalar);
        const Value y = pick(Type::Scalar);
        switch (below(6)) {
        case 0: return b.any(pick(Type::Mask));
        case 1: return b.s_eq(b.all(pick(Type::Mask)), b.scalar(0));
        case 2: return b.s_ult(x, y);
        case 3: return b.s_slt(x, y);
        case 4: return b.s_and(x, b.scalar(1));
        default: return x;
        }
    }

    // What it defines is not visible afterwards.
    void scope(unsigned depth) {
        const std::array<size_t, 3> sizes = {values_[0].size(), values_[1].size(), values_[2].size()};
        for (unsigned count = below(4 << below(5)); count > 0 && remaining_ > 0; --count)
            statement(depth + 1);
        for (size_t i = 0; i < sizes.size(); ++i)
            values_[i].resize(sizes[i]);
    }

    void loop(unsigned depth) {
        const Variable left = b.variable(b.scalar(1 + below(4)));
        const Loop targets{b.block(Builder::BlockKind::LoopHeader), b.block()};
        const auto count_down = [&] {
            b.set(left, b.s_sub(b.get(left), b.scalar(1)));
            return b.s_slt(b.scalar(0), b.get(left));
        };
        b.enter(targets.next);
        if (below(2)) {
            const Block body = b.block();
            b.branch(count_down(), body, targets.exit);
            b.enter(body);
            loops_.push_back(targets);
            scope(depth);
            loops_.pop_back();
            b.jump(targets.next);
        } else {
            // This one runs at least once, so its values outlive it.
            const std::vector<Loop> outer = std::exchange(loops_, {});
            for (unsigned count = below(40); count > 0 && remaining_ > 0; --count)
                statement(depth + 1);
            loops_ = outer;
            b.branch(count_down(), targets.next, targets.exit);
        }
        b.close_loop(targets.next);
        b.enter(targets.exit);
    }

    void control(unsigned depth) {
        const auto body = [&] { scope(depth); };
        switch (below(6)) {
        case 0: return b.if_(condition(), body);
        case 1: return b.if_else(condition(), body, body);
        case 2: return b.if_rarely(condition(), body);
        case 3:
            if (!loops_.empty()) {
                const Block target = below(2) ? loops_.back().next : loops_[below(loops_.size())].exit;
                const Block rest = b.block();
                b.branch(condition(), target, rest);
                b.enter(rest);
                return;
            }
            [[fallthrough]];
        default: return loop(depth);
        }
    }

    void assign() {
        const Variable target = any_variable();
        const Variable other = any_variable();
        const Value old = b.get(target);
        if (b.type(old) != b.type(b.get(other)) || below(2))
            return b.set(target, pick(b.type(old)));
        b.set(target, b.get(other));
        b.set(other, old);
    }

    void statement(unsigned depth) {
        --remaining_;
        const unsigned roll = below(100);
        if (roll < 6 && depth < kMaxDepth)
            control(depth);
        else if (roll < 7)
            b.call(b.scalar(reinterpret_cast<intptr_t>(&record_call)), b.argument(), pick(Type::Scalar));
        else if (roll < 10)
            write();
        else if (roll < 20)
            observe(pick(any_type()));
        else if (roll < 32)
            assign();
        else if (roll < 40)
            keep(b.get(any_variable()));
        else if (roll < 52)
            keep(fresh(any_type()));
        else
            keep(roll < 58 ? with_immediate() : operation());
    }

    Builder& b;
    std::minstd_rand random_;
    unsigned remaining_;
    Value frame_;
    // By type: the visible values, and how far back among them operands come from.
    std::array<std::vector<Value>, 3> values_;
    std::array<unsigned, 3> reach_{};
    std::vector<Variable> variables_;
    std::vector<Loop> loops_;
};

} // namespace

TestMemory::TestMemory(uint32_t seed) : calls(0) {
    std::minstd_rand random(seed + 1);
    for (std::array<uint32_t, kWords>* words : {&input, &output})
        for (uint32_t& word : *words)
            word = random_word(random);
}

Value apply(Builder& b, Op op, const std::array<Value, 3>& operands) {
    const auto call = [&]<typename... Values>(Value (Builder::*method)(Values...)) {
        if constexpr (sizeof...(Values) == 1)
            return (b.*method)(operands[0]);
        else if constexpr (sizeof...(Values) == 2)
            return (b.*method)(operands[0], operands[1]);
        else
            return (b.*method)(operands[0], operands[1], operands[2]);
    };
    Value result;
    switch (op) {
#define OP(name, type, operand_types, flags)                                                                 \
    case Op::name:                                                                                           \
        result = call(static_cast<Value (Builder::*)(OPERANDS_##operand_types)>(&Builder::name));            \
        break;
#include "drivers/cpu/simd/ops.def"
#undef OP
    default: break;
    }
    return result;
}

Value apply_with_one_nan(Builder& b, Op op, const std::array<Value, 3>& operands) {
    const Value result = apply(b, op, operands);
    if ((op >= Op::fadd64 && op <= Op::fround64) || op == Op::float_to_double)
        return b.iand(result, b.feq64(result, result));
    const bool makes_nans =
        (op >= Op::fadd && op <= Op::fround && op != Op::fmin && op != Op::fmax) || op == Op::double_to_float;
    return makes_nans ? b.select(b.fne(result, result), b.imm(0x7fc00000), result) : result;
}

void build_random_program(Builder& b, uint32_t seed, unsigned statements) {
    Generator(b, seed, statements).run();
}

} // namespace tepui::cpu::simd
