// This folder has no code yet.
