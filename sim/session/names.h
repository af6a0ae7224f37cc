// The names that a session shares with the loader hook, which links nothing of ours.
#pragma once

namespace warpsim::session {

// Holds the session's folder.
inline constexpr const char* session_variable = "WARPSIM_SESSION";
// In the folder: the message with which the hook stopped a process.
inline constexpr const char* refusal_file = "refusal";

}  // namespace warpsim::session
