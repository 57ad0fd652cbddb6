from retouchlab_inputs.tables import read_table
from retouchlab_metric.regression.tables import read_items


def test_the_person_to_measure_stays_with_each_pair(tmp_path):
    (tmp_path / "pairs.csv").write_text("before,after,person,score\na.jpg,b.jpg,2,3\na.jpg,c.jpg,,4\n")
    assert read_items(read_table(tmp_path / "pairs.csv"), photos_needed=False)["person"].tolist() == [2, None]


def test_originals_are_found_from_the_tables_own_folder(tmp_path):
    (tmp_path / "ready.csv").write_text("before,score\na.jpg,3\nb.jpg,4\n")
    assert read_items(read_table(tmp_path / "ready.csv"), photos_needed=False)["before"].iloc[0] == tmp_path / "a.jpg"
