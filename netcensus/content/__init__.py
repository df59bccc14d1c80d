"""What a response says: its type, size, date, references and text. Nothing here does input or output."""
