# Added by contractbox, so that each pytest on this Python loads the plugin that records it.
#
# install.sh appends this text to argparse.py, which pytest imports before it loads its plugins. A virtual environment
# ignores its base's .pth files, and a sitecustomize would hide the project's own or be hidden by it.
class _ContractboxFinder:
    folder = "/opt/contract/pytest"

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name.startswith("contractbox_"):
            from importlib.machinery import PathFinder

            return PathFinder.find_spec(name, [cls.folder])
        if name.startswith("_pytest."):
            cls.add_plugin()
        return None

    @classmethod
    def add_plugin(cls):
        import os
        import sys

        config = sys.modules.get("_pytest.config")
        plugins = getattr(config, "default_plugins", None)
        if plugins and "contractbox_plugin" not in plugins and os.path.isdir(cls.folder):
            config.default_plugins = (*plugins, "contractbox_plugin")
            # pytest refuses to turn these off.
            config.essential_plugins = (*getattr(config, "essential_plugins", ()), "contractbox_plugin")


__import__("sys").meta_path.insert(0, _ContractboxFinder)
