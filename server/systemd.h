#pragma once

namespace skep {

// Tells systemd that this server serves, if it is systemd that started it.
void NotifySystemd();

}  // namespace skep
