"""Programs' images: their protocols, their store, and their pixels. Loaded for the first image.

- In: receiver.py takes each image string from the sieve to kitty.py, sixel.py or iterm2.py.
  checks.py finds out whether data is what it claims, and store.py keeps and places the result.
  placeholders.py reads kitty's Unicode placeholders, and sixel_header.py a sixel's size.
- Pixels: worker.py asks another process, whose code is in codecs/. Only that one loads Pillow.
"""
