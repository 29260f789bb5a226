"""From the scores of the network to names, trees and mentions, for text and speech alike."""
