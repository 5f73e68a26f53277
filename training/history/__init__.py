"""What lets a run be rewound, searched and explained."""
