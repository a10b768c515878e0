"""Caption files, as spreadsheets, people and data sets save them."""
