CREATE VIRTUAL TABLE `plugin_search` USING fts5(name, keywords, description, components, tokenize = 'porter unicode61 remove_diacritics 2');
