#include "drivers/cpu/simd/folder.h"
#include "drivers/cpu/simd/text.h"
#include "drivers/cpu/simd/validate.h"
#include "util/log.h"

#include <algorithm>
#include <charconv>

namespace tepui::cpu::simd {

namespace {

struct SyntaxError {
    std::string message;
};

void require(bool holds, const char* expected, std::string_view found) {
    if (!holds)
        throw SyntaxError{strprintf("expected %s, not '%.*s'", expected, int(found.size()), found.data())};
}

// Removes the text up to the next separator, and gives it.
std::string_view take_until(std::string_view& text, std::string_view separators) {
    const std::string_view taken = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(text.size(), taken.size() + 1));
    return taken;
}

template <typename T>
T to_number(std::string_view word, int base = 10) {
    T value{};
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value, base);
    require(error == std::errc() && end == word.end(), "a number in range", word);
    return value;
}

class Parser {
public:
    explicit Parser(Function& function) : function_(function), folder_(function) {}

    void parse_line(std::string_view line) {
        rest_ = line;
        const std::string_view first = word();
        if (first.empty())
            return;
        if (!function_.lanes)
            parse_header(first);
        else if (!in_block_)
            parse_block(first);
        else if (first == "return" || first == "jump" || first == "branch")
            parse_exit(first);
        else
            parse_instr(first);
        const std::string_view extra = word();
        require(extra.empty(), "the end of the line", extra);
    }

    void finish() {
        require(!function_.blocks.empty() && !in_block_, "a whole block", "the end");
        for (const BasicBlock& block : function_.blocks)
            require(block.predecessors.empty() || block.predecessors.back() < function_.blocks.size(),
                    "every block that is named", "the end");
        function_.find_loops();
    }

private:
    std::string_view word() {
        constexpr std::string_view kSpace = " \t\r";
        rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(kSpace)));
        return take_until(rest_, kSpace);
    }

    static BlockId to_block(std::string_view name) {
        require(name.starts_with('b'), "a block", name);
        return to_number<BlockId>(name.substr(1));
    }

    Id to_value(std::string_view name) {
        require(name.size() > 1 && kTypeLetters.find(name[0]) != std::string_view::npos, "a value", name);
        const Type type = type_named(name[0]);
        if (name[1] != ':') {
            Id& id = names_[name];
            return id ? id : id = function_.create(Instr(Op::phi));
        }
        std::string_view digits = name.substr(2);
        if (digits.find(',') == std::string_view::npos)
            return folder_.constant(type, to_number<uint64_t>(digits, 16));
        Lanes lanes{};
        for (unsigned lane = 0; lane < function_.lanes; ++lane)
            lanes[lane] = to_number<uint32_t>(take_until(digits, ","), 16);
        require(digits.empty() && type == Type::Vector, "a number for each lane", name);
        return folder_.constant(type, lanes);
    }

    void parse_header(std::string_view first) {
        require(first == "lanes", "lanes", first);
        const std::string_view width = word();
        require(width == "4" || width == "8" || width == "16", "4, 8 or 16", width);
        function_.lanes = to_number<unsigned>(width);
        const std::string_view second = word();
        require(second == "frame", "frame", second);
        function_.frame_bytes = to_number<uint32_t>(word());
    }

    void parse_block(std::string_view first) {
        const BlockId id = function_.blocks.size();
        require(first == "block" && to_block(word()) == id, "the next block", first);
        std::string_view next = word();
        const bool cold = next == "cold";
        next = cold ? word() : next;
        require(next == (id ? "from" : ""), "the predecessors of any block but the first", next);
        std::vector<BlockId> predecessors;
        while (!(next = word()).empty())
            predecessors.push_back(to_block(next));
        require(std::ranges::is_sorted(predecessors), "predecessors in order", first);
        const auto backward = std::ranges::lower_bound(predecessors, id);
        function_.add_block({predecessors.begin(), backward}, cold);
        function_.blocks.back().predecessors = std::move(predecessors);
        in_block_ = true;
    }

    void parse_exit(std::string_view kind) {
        BasicBlock& block = function_.blocks.back();
        if (kind == "branch")
            block.condition = to_value(word());
        if (kind != "return")
            block.successors[0] = to_block(word());
        if (kind == "branch")
            block.successors[1] = to_block(word());
        in_block_ = false;
    }

    void parse_attribute(Instr& instr, std::string_view text) {
        const std::string_view name = take_until(text, "=");
        const auto load = std::ranges::find(kLoadNames, name);
        if (load != std::end(kLoadNames))
            instr.load = static_cast<Load>(load - kLoadNames);
        else if (name == "imm")
            instr.imm = to_number<int64_t>(text);
        else if (name == "scale" || name == "bytes" || name == "piece")
            (name == "scale"   ? instr.scale
             : name == "bytes" ? instr.bytes
                               : instr.piece) = to_number<uint8_t>(text);
        else
            require(false, "an attribute", name);
    }

    void parse_instr(std::string_view first) {
        const bool has_result = rest_.starts_with("= ");
        if (has_result)
            word();
        const std::string_view name = has_result ? word() : first;
        const OpInfo* op = std::ranges::find(kOps, name, &OpInfo::name);
        require(op != std::end(kOps) && op->kind != OpKind::Floating, "an operation", name);
        Instr instr(static_cast<Op>(op - kOps));
        instr.block = function_.blocks.size() - 1;
        BasicBlock& block = function_.blocks.back();
        if (instr.op == Op::phi) {
            instr.type = type_named(first[0]);
            instr.imm = std::ssize(function_.phi_inputs);
            for (size_t i = 0; i < block.predecessors.size(); ++i)
                function_.phi_inputs.push_back(to_value(word()));
        } else {
            for (size_t i = 0; op->operands[i]; ++i)
                if (const std::string_view operand = word(); operand != "_")
                    instr.args[i] = to_value(operand);
            for (std::string_view attribute; !(attribute = word()).empty();)
                parse_attribute(instr, attribute);
        }

        require(has_result == (op->result != 'N'), "a result where the operation has one", first);
        const Id id = has_result ? to_value(first) : function_.create(instr);
        require(!has_result || (instr.type == type_named(first[0]) && !function_[id].is_constant()),
                "a name of the result's type", first);
        function_[id] = instr;
        (instr.op == Op::phi ? block.phis : block.code).push_back(id);
    }

    Function& function_;
    Folder folder_;
    std::unordered_map<std::string_view, Id> names_;
    std::string_view rest_;
    bool in_block_ = false;
};

} // namespace

std::optional<Function> parse(std::string_view text, std::string& error) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    text.remove_prefix(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    Function function(0);
    Parser parser(function);
    unsigned line = 0;
    try {
        while (!text.empty()) {
            ++line;
            parser.parse_line(take_until(text, "\n"));
        }
        parser.finish();
    } catch (const SyntaxError& syntax) {
        error = strprintf("line %u: %s", line, syntax.message.c_str());
        return std::nullopt;
    }
    error = validate(function);
    return error.empty() ? std::optional(std::move(function)) : std::nullopt;
}

} // namespace tepui::cpu::simd
