// `simplify`, for a pass that adds rules of its own to it.
#pragma once

#include "isa/passes/rewriter.h"

namespace warpsim::isa::passes {

void simplify_node(Rewriter& rewriter, Node& node);

// Applies the rule, and drops the branches that it decides, until there are none or that has taken too long.
void simplify(Function& function, Rewriter::Rule rule);

}  // namespace warpsim::isa::passes
