# The links of the manual.

.PHONY: test-links

test: test-links
test-links: | need-python3
	@python3 tools/links.py $(filter-out target/%,$(wildcard *.md */*.md))
