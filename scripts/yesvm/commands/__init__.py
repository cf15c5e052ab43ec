# SPDX-License-Identifier: GPL-2.0-only
"""One function for each make target or script. __main__.py lists them."""
