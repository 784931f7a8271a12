"""Points: the things that many reviews say, found from their clauses alone."""

from aspectra.points.finding import SAMPLE_SIZE, ClauseSample, Point, Points, find_points

__all__ = ["SAMPLE_SIZE", "ClauseSample", "Point", "Points", "find_points"]
