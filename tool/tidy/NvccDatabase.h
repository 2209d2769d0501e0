#pragma once

namespace cuda_migrate {

/// From now on, this process reads each of nvcc's commands in a compile_commands.json as the Clang
/// command that parses the same code. Other commands stay as they are.
void installNvccDatabase();

} // namespace cuda_migrate
