#include "compiler/glsl/sema/symbols.h"

#include <algorithm>

namespace tepui::glsl {

bool have_same_types(std::span<const Parameter> a, std::span<const Parameter> b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const Parameter& x, const Parameter& y) { return x.type == y.type; });
}

const Type* Symbol::final_type() const {
    return is_unsized(type) && !ends_buffer() ? ir::array_type(type->element, std::max(used_length, 1u))
                                              : type;
}

void Scopes::pop() {
    for (; symbols_.size() > marks_.back().symbols; symbols_.pop_back())
        symbols_.back()->name->symbol = symbols_.back()->hidden;
    precisions_.resize(marks_.back().precisions);
    marks_.pop_back();
}

void Scopes::add(Symbol& symbol) {
    symbol.depth = depth();
    symbol.hidden = std::exchange(symbol.name->symbol, &symbol);
    symbols_.push_back(&symbol);
}

void Scopes::set_default_precision(const Type* type, ir::Precision precision) {
    for (size_t i = is_global() ? 0 : marks_.back().precisions; i < precisions_.size(); ++i) {
        if (precisions_[i].first == type) {
            precisions_[i].second = precision;
            return;
        }
    }
    precisions_.emplace_back(type, precision);
}

ir::Precision Scopes::default_precision(const Type* type) const {
    for (auto entry = precisions_.rbegin(); entry != precisions_.rend(); ++entry) {
        if (entry->first == type)
            return entry->second;
    }
    return ir::Precision::None;
}

} // namespace tepui::glsl
