"""The loops that take steps, and the timeline that lets a run be rewound, stopped and explained."""
