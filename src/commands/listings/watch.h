// `--watch`: lists an assembly, and after each build shows what has changed, until the user interrupts it.
#pragma once

#include <functional>

#include "pvanalyze/commands/framework/session.h"
#include "sections.h"

namespace pvanalyze {

// `list` reads the file anew, and must not keep it open, as that would block a build on Windows. An
// InputError from it ends only the first listing; later the build may still be under way.
void watch(Session& session, const std::string& path, const std::function<Sections(Messages&)>& list,
           const Essence& essence);

}  // namespace pvanalyze
