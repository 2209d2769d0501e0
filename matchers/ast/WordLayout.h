#pragma once

namespace cuda_migrate {

class Finder;

/// The part of `matchWordSizeUses` for bytes: files, copies, views, sizes and formats.
void matchWordLayouts(Finder &Find);

} // namespace cuda_migrate
