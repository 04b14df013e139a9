#pragma once

#include "compiler/ir/builder.h"

namespace tepui::compiler {

// The resource that a deref names, which must lead through nothing but the arrays around it.
ir::Value build_resource(ir::Builder& builder, const ir::Deref* deref, ir::ResourceKind kind,
                         ir::AccessFlags access);

} // namespace tepui::compiler
