#pragma once

// IWYU pragma: begin_exports
#include "asofx/audit.hpp"
#include "asofx/carry.hpp"
#include "asofx/error.hpp"
#include "asofx/join.hpp"
#include "asofx/merger.hpp"
#include "asofx/options.hpp"
#include "asofx/stream.hpp"
#include "asofx/system.hpp"
#include "asofx/table.hpp"
#include "asofx/window.hpp"
// IWYU pragma: end_exports
