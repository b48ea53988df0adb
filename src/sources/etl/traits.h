// What analyzers and hints must know about a recording by Event Tracing for Windows.
#pragma once

#include "pvanalyze/trace/source_traits.h"

namespace pvanalyze::etl {

SourceTraits traits_of_etw();

}  // namespace pvanalyze::etl
