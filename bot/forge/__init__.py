"""Where pull requests live: GitHub, or a clone on disk whose branches stand for them."""
