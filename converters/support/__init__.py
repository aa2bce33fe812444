"""What the agents' folders share: tolerant reading, careful writing, and knowledge that no one agent owns."""
