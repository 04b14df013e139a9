#include "compiler/glsl/nesting.h"
#include "compiler/glsl/parse/parser.h"
#include "compiler/glsl/sema/expressions.h"

#include <unordered_set>

namespace tepui::glsl {
namespace {

using enum TokenKind;

// A switch is a block with an `if` for each group of labels. Its condition is that a label of this group or
// an earlier one matched, so a case falls through unless it breaks out of the block.
struct Switch {
    Operand selector;
    ir::Value any_label_matches;
    ir::Value takes_default = nullptr; // a placeholder until all labels are known
    std::unordered_set<uint64_t> labels;
};

class StatementParser {
public:
    explicit StatementParser(Parser& parser) : p(parser), c(parser.c), b(c.b()) {}

    // From after a '{' to its '}'.
    void statements_in_braces() {
        while (!p.accept(RightBrace))
            statement();
    }

private:
    struct JumpTargets {
        ir::Construct* of_break = nullptr;
        ir::Construct* of_continue = nullptr; // the block around a loop's body
    };

    void statement() {
        const Nesting nesting(p.depth, p.peek().offset);
        p.update_extensions();
        if (b.is_reachable())
            return reachable_statement();
        // The linker must see the calls in dead code too, so it goes into a branch that is never taken.
        ir::Instr* jump = b.region().last;
        b.move_before(jump);
        ir::Construct* dead = b.begin_if(b.imm_bool(false));
        reachable_statement();
        b.end(dead);
        b.move_after(jump);
    }

    void scoped_statement() {
        c.scopes.push();
        statement();
        c.scopes.pop();
    }

    void reachable_statement() {
        if (p.accept(LeftBrace)) {
            c.scopes.push();
            statements_in_braces();
            return c.scopes.pop();
        }
        switch (p.keyword()) {
        case Keyword::If: return if_statement();
        case Keyword::Switch: return switch_statement();
        case Keyword::For:
        case Keyword::While:
        case Keyword::Do: return loop_statement();
        case Keyword::Break:
        case Keyword::Continue:
        case Keyword::Return:
        case Keyword::Demote:
        case Keyword::Discard: return jump_statement();
        default: return simple_statement();
        }
    }

    void simple_statement() {
        if (starts_declaration(p))
            return parse_declaration(p);
        if (!p.peek().is(Semicolon))
            parse_expression(p);
        p.expect(Semicolon);
    }

    ir::Value parse_condition(bool may_declare) {
        const Offset start = p.peek().offset;
        const bool declares = may_declare && starts_declaration(p);
        const Operand operand = declares ? parse_condition_declaration(p) : parse_expression(p);
        c.at = start;
        return condition(c, operand, "a condition");
    }

    ir::Value parenthesized_condition(bool may_declare) {
        p.expect(LeftParen);
        const ir::Value value = parse_condition(may_declare);
        p.expect(RightParen);
        return value;
    }

    void if_statement() {
        p.take();
        ir::Construct* branch = b.begin_if(parenthesized_condition(false));
        scoped_statement();
        if (p.accept(Keyword::Else)) {
            b.begin_else(branch);
            scoped_statement();
        }
        b.end(branch);
    }

    void loop_statement() {
        const Keyword kind = p.take().name->keyword;
        c.scopes.push();
        if (kind == Keyword::For) {
            p.expect(LeftParen);
            simple_statement();
        }
        ir::Construct* loop = b.begin_loop();
        if (!c.outermost_loop)
            c.outermost_loop = loop;
        if (kind == Keyword::For) {
            rest_of_for(loop);
        } else if (kind == Keyword::While) {
            break_unless(loop, parenthesized_condition(true));
            loop_body(loop, true);
        } else {
            rest_of_do(loop);
        }
        if (c.outermost_loop == loop)
            c.outermost_loop = nullptr;
        b.end(loop);
        c.scopes.pop();
    }

    void break_unless(ir::Construct* loop, ir::Value goes_on) {
        ir::Construct* branch = b.begin_if(b.inot(goes_on));
        b.break_(loop);
        b.end(branch);
    }

    void loop_body(ir::Construct* loop, bool shares_scope) {
        ir::Construct* block = b.begin_block();
        const JumpTargets outer = std::exchange(targets_, {loop, block});
        c.scopes.push(shares_scope);
        if (p.accept(LeftBrace))
            statements_in_braces();
        else
            statement();
        c.scopes.pop();
        targets_ = outer;
        b.end(block);
    }

    // The step runs after the body, so it is read after it.
    void rest_of_for(ir::Construct* loop) {
        if (!p.peek().is(Semicolon))
            break_unless(loop, parse_condition(true));
        p.expect(Semicolon);
        const size_t step = p.position();
        const size_t step_length = p.find_closing(0, LeftParen, RightParen);
        size_t end = step;
        if (p.peek(step_length).is(RightParen)) {
            p.seek(step + step_length + 1);
            loop_body(loop, true);
            end = p.position();
            p.seek(step);
        }
        if (step_length)
            parse_expression(p);
        p.expect(RightParen);
        p.seek(end);
    }

    void rest_of_do(ir::Construct* loop) {
        loop_body(loop, false);
        if (!p.accept(Keyword::While))
            p.fail_expected("'while'");
        break_unless(loop, parenthesized_condition(false));
        p.expect(Semicolon);
    }

    bool is_label() const { return p.keyword() == Keyword::Case || p.keyword() == Keyword::Default; }

    void switch_statement() {
        p.take();
        p.expect(LeftParen);
        const Operand selector = capture(c, parse_expression(p));
        if (selector.type != int_type() && selector.type != uint_type())
            c.fail("a switch takes an integer, not %s", type_name(selector.type).c_str());
        p.expect(RightParen);
        p.expect(LeftBrace);

        Switch state{selector, b.imm_bool(false)};
        ir::Construct* block = b.begin_block();
        const JumpTargets outer = std::exchange(targets_, {block, targets_.of_continue});
        c.scopes.push();
        while (!p.accept(RightBrace))
            case_group(state, block);
        c.scopes.pop();
        targets_ = outer;
        finish_switch(state, block);
    }

    // The labels are compared before the block, so that the default can depend on later ones.
    void case_group(Switch& state, ir::Construct* block) {
        if (!is_label())
            p.fail_expected("'case' or 'default'");
        b.move_before(block);
        while (is_label())
            label(state);
        if (p.peek().is(RightBrace))
            c.fail("a label at the end of a switch needs a statement");
        b.move_to_end(block->body());
        ir::Construct* branch =
            b.begin_if(state.takes_default ? b.ior(state.any_label_matches, state.takes_default)
                                           : state.any_label_matches);
        while (!is_label() && !p.peek().is(RightBrace))
            statement();
        b.end(branch);
    }

    void label(Switch& state) {
        if (p.take().name->keyword == Keyword::Default) {
            if (state.takes_default)
                c.fail("the switch has two default labels");
            state.takes_default = b.undef(1, 1);
        } else {
            const Operand value = parse_expression(p);
            constant_integer(c, value, "a case label");
            if (!state.labels.insert(*value.constant).second)
                c.fail("the switch has two labels of this value");
            state.any_label_matches =
                b.ior(state.any_label_matches, load(c, binary(c, Equal, state.selector, value)));
        }
        p.expect(Colon);
    }

    void finish_switch(const Switch& state, ir::Construct* block) {
        if (state.takes_default) {
            b.move_before(block);
            state.takes_default->replace_uses(b.inot(state.any_label_matches));
        }
        b.end(block);
    }

    void jump_statement() {
        const Keyword kind = p.take().name->keyword;
        if (kind == Keyword::Return) {
            return_statement();
        } else if (kind == Keyword::Demote) {
            b.intrinsic(ir::Op::demote, {b.imm_bool(true)});
        } else if (kind == Keyword::Discard) {
            discard();
        } else {
            ir::Construct* target = kind == Keyword::Break ? targets_.of_break : targets_.of_continue;
            if (!target)
                c.fail("'%s' is outside any loop%s", spelling(kind),
                       kind == Keyword::Break ? " or switch" : "");
            b.break_(target);
        }
        p.expect(Semicolon);
    }

    void return_statement() {
        const Offset start = c.at;
        const bool has_value = !p.peek().is(Semicolon);
        const Operand value = has_value ? parse_expression(p) : Operand{};
        c.at = start;
        return_from_function(c, has_value ? &value : nullptr);
    }

    // The invocation goes on for its neighbours' derivatives, but leaves the loops that it may never have
    // ended.
    void discard() {
        c.require(kAlways.in(kFragment), "'discard'");
        b.intrinsic(ir::Op::demote, {b.imm_bool(true)});
        if (c.outermost_loop)
            b.break_(c.outermost_loop);
    }

    Parser& p;
    Context& c;
    ir::Builder& b;
    JumpTargets targets_;
};

} // namespace

void parse_function_body(Parser& p, Function& function) {
    Context& c = p.c;
    ir::Builder builder(c.shader, *function.code);
    ir::Builder* global_builder = std::exchange(c.builder, &builder);
    begin_function(c, function);
    p.expect(LeftBrace);
    StatementParser(p).statements_in_braces();
    end_function(c);
    c.builder = global_builder;
}

} // namespace tepui::glsl
