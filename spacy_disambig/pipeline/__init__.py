"""The spaCy side: the KnowledgeBase, the three components, the extensions and Dialogue."""
