"""The toolbar's menus and buttons."""
