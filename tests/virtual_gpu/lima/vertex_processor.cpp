#include "virtual_gpu/lima/vertex_processor.h"

#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/host/memory.h"

#include <bit>
#include <cmath>

namespace tepui::virtual_gpu::mali {
namespace {

constexpr int64_t kMaxSteps = 1 << 20;
constexpr uint32_t kHighTargets = 256;

// The steps of a function have a form that nobody knows, so the model carries the answer and checks that each
// goes only where it may.
enum class Form : uint8_t {
    Absent,
    InFlight,
    Number,
    ExpArgument,
    Estimate,
    LogEstimate,
    Correction,
    RawLog
};

struct Scalar {
    float value = 0;
    Form form = Form::Absent;
};

Scalar number(float value) {
    return {value, Form::Number};
}

// What one instruction leaves for the next two.
struct Results {
    std::array<Scalar, 8> units; // by VertexUnit
    bool multiply_is_late = false;

    Scalar& operator[](VertexUnit unit) { return units[static_cast<unsigned>(unit)]; }
};

class VertexProcessor {
public:
    VertexProcessor(const VertexProgram& program, FunctionRef<Vector(uint32_t)> read_attribute,
                    std::span<Vector> outputs)
        : program_(program), read_attribute_(read_attribute), outputs_(outputs) {
        for (auto& lanes : registers_)
            lanes.fill({number(std::bit_cast<float>(kPoison))});
    }

    void run() {
        while (counter_ < program_.code.size()) {
            if (++step_ > kMaxSteps)
                fault("the vertex shader does not end");
            execute(program_.code[counter_]);
        }
    }

private:
    struct Cell {
        Scalar scalar;
        int64_t ready_at = 0;
    };
    // An instruction, and its place in the shader.
    struct Reader {
        const VertexInstruction* instruction = nullptr;
        uint32_t counter = 0;
    };

    Scalar read_register(uint32_t index, unsigned lane) const {
        const Cell& cell = registers_[index][lane];
        return cell.ready_at > step_ ? Scalar{0, Form::InFlight} : cell.scalar;
    }

    Scalar read_port_0(const Reader& reader, const std::array<Scalar, 4>& lanes, unsigned lane) const {
        if (!reader.instruction || !reader.instruction->port_0_is_attribute)
            return lanes[lane];
        if (reader.counter > program_.last_attribute_read)
            fault("vertex instruction %u reads an attribute after the last one that may", reader.counter);
        return number(read_attribute_(reader.instruction->port_0)[lane]);
    }

    Scalar route(VertexSource source) {
        using enum VertexSource;
        const unsigned lane = static_cast<unsigned>(source) % 4;
        if (source <= Port0W)
            return read_port_0(now_, port_0_, lane);
        if (source <= Port1W)
            return read_register(now_.instruction->port_1, lane);
        if (source >= LastPort0X)
            return read_port_0(last_, last_port_0_, lane);
        if (source <= UniformW) {
            if (now_.instruction->uniform >= program_.uniforms.size())
                fault("vertex uniform %u is past those that were loaded", now_.instruction->uniform);
            return number(program_.uniforms[now_.instruction->uniform][lane]);
        }
        switch (source) {
        case Pass1: return previous_[VertexUnit::Pass];
        case Pass2: return earlier_[VertexUnit::Pass];
        case Complex1: return previous_[VertexUnit::Complex];
        case Idle: return {};
        case MultiplyA1:
            return previous_.multiply_is_late ? Scalar{0, Form::InFlight} : previous_.units[lane];
        default: return (source < Idle ? previous_ : earlier_).units[lane];
        }
    }

    Scalar checked(Scalar scalar) const {
        if (scalar.form == Form::Absent)
            fault("vertex instruction %u reads a unit that gave no result", now_.counter);
        if (scalar.form == Form::InFlight)
            fault("vertex instruction %u reads a value before it arrives", now_.counter);
        return scalar;
    }

    Scalar read(VertexSource source) { return checked(route(source)); }

    float expect(Scalar scalar, Form form) const {
        if (scalar.form != form)
            fault("vertex instruction %u takes the wrong step of a function", now_.counter);
        return scalar.value;
    }

    float read_number(VertexSource source) { return expect(read(source), Form::Number); }

    Scalar negated(Scalar scalar, bool negate) const {
        return negate ? number(-expect(scalar, Form::Number)) : scalar;
    }

    Scalar add(VertexSource first, bool negate_first, VertexSource second, bool negate_second) {
        if (first == VertexSource::Idle)
            return {};
        const VertexAddOp op = now_.instruction->add_op;
        const Scalar source = negated(read(first), negate_first);
        if (op == VertexAddOp::Add && second == VertexSource::Complex1)
            return source;
        const float a = expect(source, Form::Number);
        const auto b = [&] { return negated(number(read_number(second)), negate_second).value; };
        switch (op) {
        case VertexAddOp::Add: return number(a + b());
        case VertexAddOp::Floor: return number(std::floor(a));
        case VertexAddOp::Sign: return number(static_cast<float>((a > 0) - (a < 0)));
        case VertexAddOp::GreaterEqual: return number(a >= b());
        case VertexAddOp::Less: return number(a < b());
        case VertexAddOp::Min: return number(std::fmin(a, b()));
        case VertexAddOp::Max: return number(std::fmax(a, b()));
        }
        return {};
    }

    Scalar multiply(VertexSource first, VertexSource second, bool negate) {
        if (first == VertexSource::Idle)
            return {};
        const bool is_move = second == VertexSource::Complex1;
        return negated(is_move ? read(first) : number(read_number(first) * read_number(second)), negate);
    }

    Scalar refine(const VertexInstruction& in) {
        const Scalar estimate = read(in.multiply_a_0);
        const bool is_log = estimate.form == Form::LogEstimate;
        expect(estimate, is_log ? Form::LogEstimate : Form::Estimate);
        expect(read(in.multiply_b_0), estimate.form);
        const float argument = expect(read(in.multiply_a_1), Form::Correction);
        if (std::bit_cast<uint32_t>(argument) != std::bit_cast<uint32_t>(read(in.multiply_b_1).value))
            fault("vertex instruction %u mixes the steps of two functions", now_.counter);
        return {estimate.value, is_log ? Form::RawLog : Form::Number};
    }

    void run_multipliers(const VertexInstruction& in, Results& results) {
        Scalar& first = results[VertexUnit::MultiplyA];
        switch (in.multiply_op) {
        case VertexMultiplyOp::Refine:
            first = refine(in);
            results.multiply_is_late = true;
            return;
        case VertexMultiplyOp::Select:
            first = read(read_number(in.multiply_a_1) != 0 ? in.multiply_b_0 : in.multiply_a_0);
            return;
        case VertexMultiplyOp::Prepare: first = {read(in.multiply_a_0).value, Form::Correction}; break;
        case VertexMultiplyOp::Multiply:
            first = multiply(in.multiply_a_0, in.multiply_a_1, in.negate_multiply_a);
        }
        results[VertexUnit::MultiplyB] = multiply(in.multiply_b_0, in.multiply_b_1, in.negate_multiply_b);
    }

    Scalar complex(VertexComplexOp op, VertexSource source) {
        switch (op) {
        case VertexComplexOp::Idle: break;
        case VertexComplexOp::Move: return read(source);
        case VertexComplexOp::Exp2:
            return {std::exp2(expect(read(source), Form::ExpArgument)), Form::Estimate};
        case VertexComplexOp::Log2: return {std::log2(read_number(source)), Form::LogEstimate};
        case VertexComplexOp::InverseRoot: return {1 / std::sqrt(read_number(source)), Form::Estimate};
        case VertexComplexOp::Reciprocal: return {1 / read_number(source), Form::Estimate};
        }
        return {};
    }

    Scalar pass(VertexPassOp op, VertexSource source) {
        if (source == VertexSource::Idle)
            return {};
        if (op == VertexPassOp::BeforeExp2)
            return {read_number(source), Form::ExpArgument};
        if (op == VertexPassOp::Move)
            return read(source);
        if (source != VertexSource::MultiplyA2)
            fault("vertex instruction %u ends a logarithm that does not come straight from Refine",
                  now_.counter);
        return number(expect(read(source), Form::RawLog));
    }

    void store(Results& results, VertexUnit unit, unsigned lane, uint32_t index, bool is_output) {
        if (unit == VertexUnit::None)
            return;
        const bool is_late = unit == VertexUnit::MultiplyA && results.multiply_is_late;
        const Scalar scalar = checked(is_late ? Scalar{0, Form::InFlight} : results[unit]);
        if (!is_output)
            registers_[index][lane] = {scalar, step_ + kVertexRegisterLatency};
        else if (index < outputs_.size())
            outputs_[index][lane] = expect(scalar, Form::Number);
        else
            fault("vertex instruction %u stores output %u, which has no stream", now_.counter, index);
    }

    void execute(const VertexInstruction& in) {
        last_ = std::exchange(now_, {&in, counter_++});
        last_port_0_ = port_0_;
        for (unsigned lane = 0; lane < 4; ++lane)
            port_0_[lane] = read_register(in.port_0, lane);

        Results results;
        results[VertexUnit::AddA] = add(in.add_a_0, in.negate_add_a_0, in.add_a_1, in.negate_add_a_1);
        results[VertexUnit::AddB] = add(in.add_b_0, in.negate_add_b_0, in.add_b_1, in.negate_add_b_1);
        run_multipliers(in, results);
        results[VertexUnit::Complex] = complex(in.complex_op, in.complex_0);
        results[VertexUnit::Pass] = pass(in.pass_op, in.pass_0);
        store(results, in.store_x, 0, in.store_xy_to, in.store_xy_is_output);
        store(results, in.store_y, 1, in.store_xy_to, in.store_xy_is_output);
        store(results, in.store_z, 2, in.store_zw_to, in.store_zw_is_output);
        store(results, in.store_w, 3, in.store_zw_to, in.store_zw_is_output);

        const bool is_taken = in.branches && expect(checked(results[VertexUnit::Pass]), Form::Number) != 0;
        earlier_ = std::exchange(previous_, results);
        if (is_taken)
            jump(in.target + (in.target_is_low ? 0 : kHighTargets));
    }

    // Nothing is known to survive a branch but the registers.
    void jump(uint32_t target) {
        if (target > program_.code.size())
            fault("vertex instruction %u branches out of the shader", now_.counter);
        counter_ = target;
        previous_ = earlier_ = {};
        now_ = {};
        port_0_ = {};
    }

    const VertexProgram& program_;
    FunctionRef<Vector(uint32_t)> read_attribute_;
    std::span<Vector> outputs_;
    std::array<std::array<Cell, 4>, kVertexRegisters> registers_;
    Results previous_, earlier_;
    Reader now_, last_;
    std::array<Scalar, 4> port_0_, last_port_0_;
    uint32_t counter_ = 0;
    int64_t step_ = 0;
};

} // namespace

std::vector<VertexInstruction> decode_vertex_code(std::span<const uint8_t> bytes, Usage& usage) {
    std::vector<VertexInstruction> code;
    for (size_t offset = 0; offset < bytes.size(); offset += VertexInstruction::kBytes) {
        code.push_back(usage.decode<VertexInstruction>(&bytes[offset]));
        if (code.back().branches != (code.back().flow == VertexFlow::Branch))
            fault("vertex instruction %zu is half a branch", code.size() - 1);
    }
    return code;
}

void run_vertex(const VertexProgram& program, FunctionRef<Vector(uint32_t)> read_attribute,
                std::span<Vector> outputs) {
    VertexProcessor(program, read_attribute, outputs).run();
}

} // namespace tepui::virtual_gpu::mali
