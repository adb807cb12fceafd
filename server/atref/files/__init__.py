"""The disk with open buffers laid over it; ignore rules, walking and watching."""
