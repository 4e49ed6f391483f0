from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    """import-linter orders the packages. This is for the modules within one, and counts imports in functions too."""
    graph = grimp.build_graph("petcore", "petgui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("petcore.models.model_file") < order.index("petcore.models.model")
