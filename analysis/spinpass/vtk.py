"""States in VTK's files of cells, VTI and VTR, as magnum.np writes them. The package vtk reads them."""

from pathlib import Path

import numpy as np

from .errors import BadInput, MachineFailed
from .ovf import Array

SUFFIXES = ".vti", ".vtr"


def read(file: Path) -> tuple[Array, list[Array]]:
    """The state, with the shape (nx, ny, nz, 3), and the cells' edges along each axis, in the file's unit."""
    try:
        from vtkmodules.util.numpy_support import vtk_to_numpy
        from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLRectilinearGridReader
    except ImportError:
        raise MachineFailed(f"{file} needs the package vtk: pip install 'spinpass[vtk]'") from None
    even = file.suffix.lower() == ".vti"
    reader, errors = vtkXMLImageDataReader() if even else vtkXMLRectilinearGridReader(), []
    reader.AddObserver("ErrorEvent", lambda *_: errors.append(True))
    reader.SetFileName(str(file))
    if readable := reader.CanReadFile(str(file)):
        reader.Update()
    if errors or not readable:
        raise BadInput(f"{file} is missing, damaged, or not a {file.suffix} file")
    grid = reader.GetOutput()
    data = grid.GetCellData()
    arrays = filter(None, map(data.GetArray, range(data.GetNumberOfArrays())))
    fields = {array.GetName(): array for array in arrays if array.GetNumberOfComponents() == 3}
    if len(fields) != 1 and "m" not in fields:
        found = ", ".join(map(repr, fields)) or "none"
        raise BadInput(f"{file} must have one field of vectors on its cells, or one named 'm'; it has {found}")
    nx, ny, nz = cells = [max(high - low, 1) for low, high in np.reshape(grid.GetExtent(), (3, 2))]
    if even:
        edges = [np.full(count, step) for count, step in zip(cells, grid.GetSpacing(), strict=True)]
    else:
        corners = grid.GetXCoordinates(), grid.GetYCoordinates(), grid.GetZCoordinates()
        edges = [np.diff(vtk_to_numpy(along).astype(float)) for along in corners]
        if not all(along.size for along in edges):
            raise BadInput(f"{file} is flat: its cells have no thickness")
    m = vtk_to_numpy(fields.get("m") or next(iter(fields.values()))).astype(float)
    return m.reshape(nz, ny, nx, 3).transpose(2, 1, 0, 3), edges
